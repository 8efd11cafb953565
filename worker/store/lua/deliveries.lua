-- A webhook is owed from the moment its job or batch ends, and stays owed until it is settled.

local function announce(category, record)
  redis.call('PUBLISH', channel('ended'), record.id)
  if not record.webhook then return end
  save('delivery', {
    id = record.id, category = category, url = record.webhook, kind = record.kind, status = record.status,
    counts = record.counts, schedule = record.schedule, error = record.error, finished_at = now, attempts = 0,
  })
  redis.call('ZADD', key('deliveries'), now, record.id)
end

function operations.settle_delivery(arguments)
  erase('delivery', arguments.id)
  redis.call('ZREM', key('deliveries'), arguments.id)
end

function operations.postpone_delivery(arguments)
  redis.call('ZADD', key('deliveries'), 'XX', now + arguments.seconds * 1000, arguments.id)
end

-- Taking a delivery postpones it, so that it comes up again if its sender dies.
function operations.take_delivery(arguments)
  local id = due('deliveries', 1)[1]
  if not id then return nil end
  operations.postpone_delivery({ id = id, seconds = arguments.seconds })
  local delivery = load('delivery', id)
  delivery.attempts = delivery.attempts + 1
  return save('delivery', delivery)
end
