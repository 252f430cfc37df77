-- For wrk: each request gives one label a value that it has not had.
local revision = 0
wrk.method = "PATCH"

function request()
  revision = revision + 1
  return wrk.format(nil, nil, nil, '{"metadata":{"labels":{"revision":"' .. revision .. '"}}}')
end

function done(summary)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "errors": %d}', summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status))
end
