-- A batch is one request and a job for each item. Where the items share a grid or a bandwidth,
-- they are held back until one more job, the survey, has found it.

local function each_item(batch, action)
  for _, id in ipairs(redis.call('LRANGE', key('items', batch.id), 0, -1)) do
    action(load('job', id))
  end
end

local function stop_survey(batch)
  local survey = batch.survey and load('job', batch.survey)
  if survey and unfinished(survey) then finish(survey, 'canceled') end
end

local function end_items(batch, status, problem)
  each_item(batch, function(item)
    if unfinished(item) then finish(item, status, problem) end
  end)
end

local function end_batch(batch)
  local counts = batch.counts
  batch.status = batch.canceled and 'canceled' or counts.succeeded > 0 and 'succeeded'
    or counts.failed > 0 and 'failed' or 'canceled'
  batch.finished_at = now
  redis.call('DEL', key('request', batch.id))
  start_expiry('batch', batch)
  announce('batch', save('batch', batch))
  stop_survey(batch)
end

local function survey_ended(batch, survey)
  if survey.status ~= 'succeeded' then return end_items(batch, survey.status, survey.error) end
  each_item(batch, function(item)
    if unfinished(item) then enqueue(item) end
  end)
end

function batch_hears(job, before)
  local batch = load('batch', job.batch)
  if not unfinished(batch) then return end
  if job.status == 'running' then batch.status = 'running' end
  if job.id == batch.survey then
    save('batch', batch)
    if not unfinished(job) then survey_ended(batch, job) end
    return
  end
  if job.status == 'canceled' and batch.schedule then -- Its dataset is then new to the next run.
    redis.call('SREM', key('analysed', batch.schedule), cjson.decode(job.item).dataset)
  end
  local counts = batch.counts
  counts[before] = counts[before] - 1
  counts[job.status] = counts[job.status] + 1
  if counts.queued + counts.running == 0 then end_batch(batch) else save('batch', batch) end
end

local function cancel_batch(batch)
  if not unfinished(batch) then return batch end
  batch.canceled = true
  end_items(batch, 'canceled')
  return batch
end

function discard.batch(batch)
  cancel_batch(batch)
  each_item(batch, discard.job)
  if batch.survey then discard.job(load('job', batch.survey)) end
  delist('batch', batch)
  erase('batch', batch.id)
  redis.call('DEL', key('items', batch.id))
end

local function add_batch(arguments)
  local batch, items, template = arguments.batch, arguments.items, arguments.job
  local reserved = 0
  for _, item in ipairs(items) do reserved = reserved + item.reserved end
  need_room(#items, reserved, arguments.limits)
  need_parcel(arguments.parcel)
  for _, id in ipairs(arguments.datasets) do required('dataset', id, batch.owner) end
  adopt(arguments.parcel, key('request', batch.id))
  enlist('batch', batch)

  -- Places in the lane are counted from its front, so batches take turns and a small one is not stuck behind a large.
  local front = tonumber(redis.call('ZRANGE', key('lane', template.lane), 0, 0, 'WITHSCORES')[2]) or 0
  local function add_job(job, place)
    for field, value in pairs(template) do job[field] = job[field] or value end
    job.batch, job.created_at, job.sequence = batch.id, now, front + place
    return accept(job)
  end
  if batch.survey then enqueue(add_job({ id = batch.survey, datasets = arguments.datasets, reserved = 0 }, 0)) end
  for place, item in ipairs(items) do
    item.survey = batch.survey
    redis.call('RPUSH', key('items', batch.id), add_job(item, place).id)
    if not batch.survey then enqueue(item) end
  end
  batch.status, batch.counts = 'queued', { queued = #items, running = 0, succeeded = 0, failed = 0, canceled = 0 }
  return save('batch', batch)
end

function operations.submit_batch(arguments)
  return { record = earlier(arguments.batch) or add_batch(arguments), calls = calls() }
end

function operations.cancel_batch(arguments)
  return cancel_batch(required('batch', arguments.id, arguments.owner))
end
