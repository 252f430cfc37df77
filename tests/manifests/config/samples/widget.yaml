apiVersion: example.com/v1
kind: Widget
metadata:
  name: sample
spec:
  # Yet to be filled in.
