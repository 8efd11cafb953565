-- Run the operation that was asked for.

local arguments = cjson.decode(ARGV[2])
local refusal
local ran, answer = xpcall(function() return operations[ARGV[1]](arguments) end, function(problem)
  refusal = type(problem) == 'table' and problem.refused and problem
  return problem
end)
if not (ran or refusal) then error(answer) end
write_changes()

if arguments.parcel and arguments.parcel.staged > 0 then
  redis.call('DEL', key('staged', arguments.parcel.name)) -- Still there only if it was not adopted.
end
return cjson.encode(refusal or { answer = answer })
