pods:
- {image: broken, outcome: unready}
- {endAfter: 0s}
