-- The parts of a split job. `parts:id` says of each that it is done, or who has taken it.

function operations.take_part(arguments)
  local id, token = arguments.id, arguments.token
  if not redis.call('ZSCORE', key('leases'), lease(id, token)) then return nil end
  local job = load('job', id)
  if not (job and unfinished(job)) then return nil end

  local names, free, done = {}, {}, 0
  for place = 1, arguments.parts do names[place] = arguments.step .. ':' .. place - 1 end
  for place, holder in ipairs(redis.call('HMGET', key('parts', id), unpack(names))) do
    if holder == 'done' then
      done = done + 1
    elseif not holder or holder == token or not redis.call('ZSCORE', key('leases'), lease(id, holder)) then
      free[#free + 1] = place
    end
  end
  if free[1] then redis.call('HSET', key('parts', id), names[free[1]], token) end

  local opened = false
  if not free[2] then
    redis.call('ZREM', key('lane', 'help'), id)
  elseif job.token == token then
    opened = redis.call('ZADD', key('lane', 'help'), job.sequence, id) == 1
  end
  return { index = free[1] and free[1] - 1, done = done, calls = opened and calls() or {} }
end

function operations.put_part(arguments)
  if redis.call('HGET', key('parts', arguments.id), arguments.part) ~= arguments.token then return end
  need_parcel(arguments.parcel)
  adopt(arguments.parcel, key('part', arguments.id, arguments.part))
  redis.call('HSET', key('parts', arguments.id), arguments.part, 'done')
end
