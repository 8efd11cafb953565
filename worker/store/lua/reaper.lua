-- Once a second, whichever process asks first mends what the others left undone.

local AWAY = 3000 -- Milliseconds without a round, after which Redis is taken to have been away.
local MOST_RECORDS = 1000 -- Once a round has touched this many, batch items included, the rest expires in the next.

local function reap(name, problem)
  redis.call('ZREM', key('leases'), name)
  local id, token = name:match('(.+):(.+)')
  local job = held({ id = id, token = token })
  if job then retry(job, problem) end
  return job and id
end

function operations.reap(arguments)
  local since = now - counted('reaped_at')
  if since >= 0 and since < 1000 then return nil end
  redis.call('HSET', key('counters'), 'reaped_at', now)

  -- No worker could renew while Redis was away, so each gets one more lease in which to show that it lives.
  if since < 0 or since > AWAY then
    for _, name in ipairs(redis.call('ZRANGE', key('leases'), 0, -1)) do
      redis.call('ZADD', key('leases'), now + LEASE, name)
    end
  end
  local lost = {}
  for _, name in ipairs(due('leases', 1000)) do
    lost[#lost + 1] = reap(name, arguments.problem) or nil
  end
  for _, name in ipairs(due('expiry', MOST_RECORDS)) do
    if loaded >= MOST_RECORDS then break end
    local category, id = name:match('(%a+):(.+)')
    discard[category](load(category, id))
  end
  return { lost = lost, calls = calls() }
end
