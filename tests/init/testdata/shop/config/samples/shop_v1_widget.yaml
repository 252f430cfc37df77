apiVersion: shop.example.com/v1
kind: Widget
metadata:
  name: widget-sample
spec:
  # As a scaffold leaves it.
