workspace(name = "reckon")

load("//tools/bazel:workspace.bzl", "reckon_workspace")

reckon_workspace()
