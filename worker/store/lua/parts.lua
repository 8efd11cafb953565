-- The parts of a split job. `parts:id` says of each that it is done, or who has taken it.

function operations.take_part(arguments)
  local id, token = arguments.id, arguments.token
  if not redis.call('ZSCORE', key('leases'), lease(id, token)) then return nil end
  local job = load('job', id)
  if not (job and unfinished(job)) then return nil end

  local free, done = {}, 0
  for index = 0, arguments.parts - 1 do
    local holder = redis.call('HGET', key('parts', id), arguments.step .. ':' .. index)
    if holder == 'done' then
      done = done + 1
    elseif not holder or holder == token or not redis.call('ZSCORE', key('leases'), lease(id, holder)) then
      free[#free + 1] = index
    end
  end

  local leading = job.token == token
  -- A helper gives way to whole jobs, and leaves a step that the leader has not opened.
  if not leading and (waiting('long') + waiting('bulk') > 0 or #free == arguments.parts) then
    return { done = done, calls = {} }
  end
  if free[1] then redis.call('HSET', key('parts', id), arguments.step .. ':' .. free[1], token) end
  if not free[2] then
    redis.call('ZREM', key('lane', 'help'), id)
  elseif leading then
    redis.call('ZADD', key('lane', 'help'), job.sequence, id)
  end
  return { index = free[1], done = done, calls = leading and calls() or {} }
end

function operations.put_part(arguments)
  if redis.call('HGET', key('parts', arguments.id), arguments.part) ~= arguments.token then return end
  need_parcel(arguments.parcel)
  adopt(arguments.parcel, key('part', arguments.id, arguments.part))
  redis.call('HSET', key('parts', arguments.id), arguments.part, 'done')
end
