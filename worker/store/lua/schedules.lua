-- A schedule fires by compare-and-set on its version, in the step that creates the work, so each run happens once.

local KEPT_RUNS = 1000

local function set_due(schedule, due_at)
  schedule.due_at, schedule.version = due_at, schedule.version + 1
  if due_at then
    redis.call('ZADD', key('due'), due_at, schedule.id)
  else
    redis.call('ZREM', key('due'), schedule.id)
  end
  return save('schedule', schedule)
end

function discard.schedule(schedule)
  set_due(schedule, nil)
  delist('schedule', schedule)
  erase('schedule', schedule.id)
  redis.call('DEL', key('runs', schedule.id), key('analysed', schedule.id))
end

function operations.add_schedule(arguments)
  local schedule = arguments.schedule
  local repeated = earlier(schedule)
  if repeated then return repeated end
  need_space(0, arguments.limits.bytes)
  enlist('schedule', schedule)
  schedule.version = 0
  return set_due(schedule, schedule.due_at)
end

function operations.set_due(arguments)
  return set_due(required('schedule', arguments.id, arguments.owner), arguments.due_at)
end

function operations.due_schedules()
  return { now = now, ids = due('due', 1000) }
end

local function unchanged(arguments)
  local schedule = load('schedule', arguments.id)
  return schedule and schedule.version == arguments.version and schedule or nil
end

function operations.hold_schedule(arguments)
  if unchanged(arguments) then redis.call('ZADD', key('due'), now + arguments.seconds * 1000, arguments.id) end
end

function operations.fire(arguments)
  local schedule, run = unchanged(arguments), arguments.run
  if not schedule then return nil end
  if arguments.batch then
    run.batch = add_batch(arguments).id
    for _, id in ipairs(arguments.analysed) do redis.call('SADD', key('analysed', schedule.id), id) end
  end
  run.started_at = now
  redis.call('LPUSH', key('runs', schedule.id), cjson.encode(run))
  redis.call('LTRIM', key('runs', schedule.id), 0, KEPT_RUNS - 1)
  set_due(schedule, arguments.due_at)
  return { record = run, calls = calls() }
end
