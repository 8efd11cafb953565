-- A job's life: it waits in a lane, runs under a lease, and ends once.

local LEASE = 8000 -- Milliseconds. With the reaper's second, a dead worker's job runs again within 10 s.
local MOST_ATTEMPTS = 3
local BUCKETS = { 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, 3600 } -- Seconds, for the metrics.

local batch_hears -- A batch follows its items; see batches.lua.

local function unfinished(record)
  return record.status == 'queued' or record.status == 'running'
end

local function is_survey(job)
  return job.batch and not job.item
end

local function lease(id, token)
  return id .. ':' .. token
end

local function measure(name, kind, milliseconds)
  local seconds, bucket = milliseconds / 1000, '+Inf'
  for index = #BUCKETS, 1, -1 do
    if seconds <= BUCKETS[index] then bucket = BUCKETS[index] end
  end
  add('metrics', table.concat({ name, kind, bucket }, ' '), 1)
  redis.call('HINCRBYFLOAT', key('metrics'), table.concat({ name, kind, 'sum' }, ' '), seconds)
end

local function waiting(lane)
  return redis.call('ZCARD', key('lane', lane))
end

local function workers(queue)
  return redis.call('PUBSUB', 'NUMSUB', channel('workers:' .. queue))[2]
end

local function whole_jobs_wait()
  local has_quick_worker = workers('quick') > workers('general')
  return waiting('long') + waiting('bulk') + (has_quick_worker and 0 or waiting('quick')) > 0
end

-- How many more messages each Celery queue needs, for every worker that could take a job to hear of it.
local function calls()
  local others = waiting('long') + waiting('bulk') + waiting('help') * workers('general')
  local wanted = {}
  for queue, jobs in pairs({ quick = waiting('quick'), general = others }) do
    wanted[queue] = jobs > 0 and math.min(jobs, math.max(workers(queue), 1)) - redis.call('LLEN', key('queue', queue)) or 0
  end
  return wanted
end

local function enqueue(job)
  redis.call('ZADD', key('lane', job.lane), job.sequence, job.id)
end

local function become(job, status)
  local before = job.status
  if job.token and status ~= 'running' then
    redis.call('ZREM', key('leases'), lease(job.id, job.token))
    job.token = nil
  end
  job.status = status
  save('job', job)
  if job.batch then batch_hears(job, before) end
  return job
end

local function need_room(jobs, bytes, limits)
  if counted('unfinished') + jobs > limits.queue then refuse('queue_full', limits.queue) end
  need_space(bytes, limits.bytes)
end

local function accept(job)
  job.status, job.progress, job.attempts = 'queued', 0, 0
  for _, id in ipairs(job.datasets) do pin(id) end
  add('counters', 'unfinished', 1)
  add('counters', 'reserved', job.reserved)
  return save('job', job)
end

local function drop_parts(id)
  for _, part in ipairs(redis.call('HKEYS', key('parts', id))) do
    redis.call('DEL', key('part', id, part))
  end
  redis.call('DEL', key('parts', id))
  redis.call('ZREM', key('lane', 'help'), id)
end

local function finish(job, status, problem)
  if job.status == 'running' then measure('run', job.kind, now - job.started_at) end
  add('metrics', table.concat({ 'ended', job.kind, status }, ' '), 1)
  redis.call('ZREM', key('lane', job.lane), job.id)
  if not job.batch then redis.call('DEL', key('request', job.id)) end
  if job.started_at then drop_parts(job.id) end
  for _, id in ipairs(job.datasets) do unpin(id) end
  add('counters', 'unfinished', -1)
  add('counters', 'reserved', -job.reserved)
  job.finished_at, job.error = now, problem
  if status == 'succeeded' then job.progress = 1 end
  start_expiry('job', job)
  announce('job', become(job, status))
  return job
end

-- An attempt was lost, with its worker or for want of memory.
local function retry(job, problem)
  if job.attempts >= MOST_ATTEMPTS then return finish(job, 'failed', problem) end
  enqueue(become(job, 'queued'))
end

local function held(arguments)
  local job = load('job', arguments.id)
  return job and job.token == arguments.token and job or nil
end

function discard.job(job)
  if unfinished(job) then finish(job, 'canceled') end
  if not job.batch then delist('job', job) end
  if job.status == 'succeeded' then redis.call('DEL', key('outcome', job.id)) end
  erase('job', job.id)
end

-- A message through Celery takes longer than a cheap job does, and such jobs come in runs. So one worker
-- process stays for a moment after its last, and is called by a bell. If it has died, the reaper calls another.
function operations.linger(arguments)
  redis.set_repl(redis.REPL_NONE) -- Not worth a sync to disk, which would hold up the client that fetches its result.
  return waiting('quick') == 0 and redis.call('SET', key('lingering'), 1, 'NX', 'PX', arguments.milliseconds) ~= false
end

local function ring_bell()
  if redis.call('DEL', key('lingering')) == 0 then return false end
  redis.call('LPUSH', key('bell'), 1)
  return redis.call('PEXPIRE', key('bell'), 1000)
end

function operations.submit(arguments)
  local job = arguments.job
  local repeated = earlier(job)
  if repeated then return { record = repeated, calls = calls() } end
  need_room(1, job.reserved, arguments.limits)
  need_parcel(arguments.parcel)
  for _, id in ipairs(job.datasets) do required('dataset', id, job.owner) end
  adopt(arguments.parcel, key('request', job.id))
  enlist('job', job)
  enqueue(accept(job))
  return { record = job, calls = job.lane == 'quick' and ring_bell() and {} or calls() }
end

-- Single jobs go in order of arrival, then batch items; a worker with nothing else to do helps with a split job.
local function next_in_line(queue, alone)
  local function first(lane)
    local entry = redis.call('ZRANGE', key('lane', lane), 0, 0, 'WITHSCORES')
    return entry[1], tonumber(entry[2]) or math.huge
  end
  local quick, quick_place = first('quick')
  if queue == 'quick' then return quick end
  local long, long_place = first('long')
  local id = quick_place < long_place and quick or long or first('bulk')
  if id then return id, false end
  -- A job's threads fill its own worker's cores already, unless it is a batch's survey of many small items.
  id = first('help')
  return id and (alone or is_survey(load('job', id))) and id, true
end

local function leased_to(token)
  local name = redis.call('ZSCAN', key('leases'), 0, 'MATCH', lease('*', token), 'COUNT', 1e6)[2][1]
  return name and name:match('(.+):')
end

function operations.claim(arguments)
  local id, started = leased_to(arguments.token), true
  if not id then id, started = next_in_line(arguments.queue, arguments.alone) end
  local job = id and load('job', id)
  if not job then return nil end
  redis.call('ZADD', key('leases'), now + LEASE, lease(id, arguments.token))
  if not started then
    redis.call('ZREM', key('lane', job.lane), id)
    if not job.started_at then measure('wait', job.kind, now - job.created_at) end
    job.token, job.attempts, job.started_at = arguments.token, job.attempts + 1, now
    become(job, 'running')
  end
  return job
end

function operations.renew(arguments)
  local job, name = load('job', arguments.id), lease(arguments.id, arguments.token)
  if not (job and unfinished(job) and redis.call('ZSCORE', key('leases'), name)) then return false end
  if job.token ~= arguments.token and whole_jobs_wait() then return false end -- A helper gives way.
  redis.call('ZADD', key('leases'), now + LEASE, name)
  if job.token == arguments.token and arguments.progress > job.progress then
    job.progress = arguments.progress
    save('job', job)
  end
  return true
end

function operations.commit(arguments)
  local job = held(arguments)
  if not job then return false end
  need_parcel(arguments.parcel)
  adopt(arguments.parcel, key('outcome', job.id))
  job.summary = arguments.summary
  finish(job, 'succeeded')
  return true
end

function operations.fail(arguments)
  local job = held(arguments)
  if not job then return nil end
  if arguments.retry then retry(job, arguments.problem) else finish(job, 'failed', arguments.problem) end
  return job.status
end

-- The worker is leaving, or has done its share. That is no fault of the job, so it costs no attempt.
function operations.release(arguments)
  redis.call('ZREM', key('leases'), lease(arguments.id, arguments.token))
  redis.call('ZREM', key('lane', 'help'), arguments.id)
  local job = held(arguments)
  if not job then return end
  job.attempts = job.attempts - 1
  enqueue(become(job, 'queued'))
end

function operations.cancel_job(arguments)
  local job = required('job', arguments.id, arguments.owner)
  return unfinished(job) and finish(job, 'canceled') or job
end

function operations.statistics(arguments)
  local used, allowed = space(arguments.limit)
  return {
    waiting = { quick = waiting('quick'), long = waiting('long'), bulk = waiting('bulk') },
    workers = { quick = workers('quick'), general = workers('general') },
    running = redis.call('ZCARD', key('leases')),
    used_bytes = used, allowed_bytes = allowed, buckets = BUCKETS,
    metrics = redis.call('HGETALL', key('metrics')),
  }
end
