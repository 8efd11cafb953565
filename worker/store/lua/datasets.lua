-- A dataset is pinned by each unfinished job that reads it. Deleted, it is hidden at once and freed with the last pin.

local function free(id)
  erase('dataset', id)
  redis.call('DEL', key('arrays', id))
end

local function pin(id)
  redis.call('HINCRBY', key('pins'), id, 1)
end

local function unpin(id)
  if redis.call('HINCRBY', key('pins'), id, -1) > 0 then return end
  redis.call('HDEL', key('pins'), id)
  if load('dataset', id).deleted then free(id) end
end

function discard.dataset(dataset)
  delist('dataset', dataset)
  for _, schedule in ipairs(redis.call('ZRANGE', key('index', 'schedule', dataset.owner), 0, -1)) do
    redis.call('SREM', key('analysed', schedule), dataset.id)
  end
  if redis.call('HEXISTS', key('pins'), dataset.id) == 0 then return free(dataset.id) end
  dataset.deleted = true
  save('dataset', dataset)
end

function operations.add_dataset(arguments)
  local dataset = arguments.dataset
  local repeated = earlier(dataset)
  if repeated then return repeated end
  need_space(0, arguments.limits.bytes)
  need_parcel(arguments.parcel)
  adopt(arguments.parcel, key('arrays', dataset.id))
  enlist('dataset', dataset)
  start_expiry('dataset', dataset)
  return save('dataset', dataset)
end

function operations.tag_dataset(arguments)
  local dataset = required('dataset', arguments.id, arguments.owner)
  each_index('dataset', dataset, 'ZREM', dataset.id)
  dataset.tags, dataset.facets = arguments.tags, arguments.facets
  each_index('dataset', dataset, 'ZADD', dataset.sequence, dataset.id)
  return save('dataset', dataset)
end
