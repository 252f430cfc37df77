-- For wrk: each request gives one label a value that it has not had.
-- The argument is how many objects there are, named web-0 and so on.
local revision, objects = 0, 1
wrk.method = "PATCH"

function init(args)
  objects = tonumber(args[1])
end

function request()
  revision = revision + 1
  local path = wrk.path .. "/web-" .. revision % objects
  return wrk.format(nil, path, nil, '{"metadata":{"labels":{"revision":"' .. objects .. "-" .. revision .. '"}}}')
end

function done(summary)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "errors": %d}', summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status))
end
