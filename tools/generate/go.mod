module reckon/tools/generate

go 1.24
