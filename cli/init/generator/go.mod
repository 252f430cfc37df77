module example.com/reckon/cli/init/generator

go 1.24
