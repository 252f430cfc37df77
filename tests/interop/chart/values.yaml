greeting: hello
withService: true
