-- What jobs, datasets, batches and schedules share. Each is a JSON record under `category:id`.
-- The files of this folder are joined into one script, so every operation is atomic and on Redis's clock.
-- ARGV is the operation's name, its arguments as JSON, then any fields and values of a parcel.

local operations, discard = {}, {}

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(...)
  return 'parzen:' .. table.concat({ ... }, ':')
end

-- Channels are shared by all of a server's databases, so theirs is part of the name.
local function channel(name)
  return key(DATABASE, name)
end

---- A script reads each record once, and writes it and each counter once, at its end, whatever a batch's size.

local records, changed, sums = {}, {}, {}
local loaded = 0

local function load(category, id)
  local name = key(category, id)
  if records[name] == nil then
    local text = redis.call('GET', name)
    records[name], loaded = text and cjson.decode(text), loaded + 1
  end
  return records[name] or nil
end

local function save(category, record)
  local name = key(category, record.id)
  records[name], changed[name] = record, true
  return record
end

local function erase(category, id)
  local name = key(category, id)
  records[name], changed[name] = false, true
end

local function add(hash, field, change)
  sums[hash] = sums[hash] or {}
  sums[hash][field] = (sums[hash][field] or 0) + change
end

local function write_changes()
  for name in pairs(changed) do
    if records[name] then redis.call('SET', name, cjson.encode(records[name])) else redis.call('DEL', name) end
  end
  for hash, fields in pairs(sums) do
    for field, change in pairs(fields) do redis.call('HINCRBY', key(hash), field, change) end
  end
end

local function owned(category, id, owner)
  local record = load(category, id)
  return record and record.owner == owner and not record.deleted and record or nil
end

local function counted(name)
  return tonumber(redis.call('HGET', key('counters'), name)) or 0
end

local function due(set, limit)
  return redis.call('ZRANGE', key(set), '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
end

-- A refusal ends the script. Redis undoes nothing, so refuse before the first write.
local function refuse(reason, subject)
  error({ refused = reason, subject = subject })
end

local function required(category, id, owner)
  return owned(category, id, owner) or refuse('not_found', { category = category, id = id })
end

---- Space

local function space(limit)
  local info = redis.call('INFO', 'memory')
  local used, maximum = tonumber(info:match('used_memory:(%d+)')), tonumber(info:match('\nmaxmemory:(%d+)'))
  -- A Redis at its own limit stops dispatching too, so new data is refused well before that.
  return used, maximum > 0 and math.min(limit, math.floor(maximum * 0.75)) or limit
end

local function need_space(bytes, limit)
  local used, allowed = space(limit)
  if used + counted('reserved') + bytes > allowed then refuse('store_full', allowed) end
end

function operations.need_space(arguments)
  need_space(arguments.bytes, arguments.limit)
end

---- Parcels: large ones arrive ahead in several calls, and lapse unless an operation adopts them.

local function write_fields(destination)
  for index = 3, #ARGV, 2 do
    redis.call('HSET', destination, ARGV[index], ARGV[index + 1])
  end
end

function operations.stage(arguments)
  write_fields(key('staged', arguments.name))
  redis.call('EXPIRE', key('staged', arguments.name), 600)
end

local function need_parcel(parcel)
  if parcel.staged > 0 and redis.call('HLEN', key('staged', parcel.name)) ~= parcel.staged then
    refuse('parcel_lost')
  end
end

local function adopt(parcel, destination)
  if parcel.staged > 0 then
    redis.call('RENAME', key('staged', parcel.name), destination)
    redis.call('PERSIST', destination)
  end
  write_fields(destination)
end

---- Lists: an owner's records in order of creation, all of them and by facet.

local function each_index(category, record, command, ...)
  redis.call(command, key('index', category, record.owner), ...)
  for _, facet in ipairs(record.facets or {}) do
    redis.call(command, key('index', category, record.owner, facet), ...)
  end
end

local function enlist(category, record)
  record.created_at, record.sequence = now, redis.call('HINCRBY', key('counters'), 'sequence', 1)
  each_index(category, record, 'ZADD', record.sequence, record.id)
  if record.idempotency then
    redis.call('SET', key('idempotency', record.owner, record.idempotency.key), category .. ':' .. record.id)
  end
end

local function delist(category, record)
  each_index(category, record, 'ZREM', record.id)
  redis.call('ZREM', key('expiry'), category .. ':' .. record.id)
  if record.idempotency then
    redis.call('DEL', key('idempotency', record.owner, record.idempotency.key))
  end
end

-- The record that this idempotency key has already made, if any.
local function earlier(request)
  local name = request.idempotency and redis.call('GET', key('idempotency', request.owner, request.idempotency.key))
  if not name then return nil end
  local record = load(name:match('(%a+):(.+)'))
  if record.idempotency.fingerprint ~= request.idempotency.fingerprint then refuse('key_reused') end
  return record
end

local function start_expiry(category, record)
  if record.expires_in then
    record.expires_at = now + record.expires_in * 1000
    redis.call('ZADD', key('expiry'), record.expires_at, category .. ':' .. record.id)
  end
end

operations.earlier = earlier

function operations.now()
  return now
end

function operations.delete(arguments)
  local record = required(arguments.category, arguments.id, arguments.owner)
  if record.batch then refuse('part_of_batch', record.batch) end
  discard[arguments.category](record)
end

-- The format of the stored data. An empty store takes the caller's.
function operations.format(arguments)
  redis.call('SET', key('format'), arguments.version, 'NX')
  return tonumber(redis.call('GET', key('format')))
end
