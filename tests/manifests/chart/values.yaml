colour: red
size: small
