pods:
- {image: broken, outcome: unready}
- {image: fails, outcome: fail, exitCode: 3, endAfter: 0s}
- {endAfter: 0s}
