# CEL in breadth: many expressions share one definition, and each gives a cause of its own.
# Their results are in the messages, so these cases need --wording.
shapes:
- &crd
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: "widgets.${group}"}
  spec: &spec
    group: ${group}
    scope: Namespaced
    names: {plural: widgets, kind: Widget}
    versions: [&v1 {name: v1, served: true, storage: true}]
- &sample
  type: object
  properties:
    i: &integer {type: integer}
    f: {type: number}
    s: &string {type: string, maxLength: 25}
    e: {type: string, enum: [Short, SomewhatLongerThanThat]}
    n: {type: string, maxLength: 25, nullable: true}
    b: {type: string, format: byte, maxLength: 40}
    t: {type: string, format: date-time}
    day: {type: string, format: date}
    d: {type: string, format: duration}
    ios: {x-kubernetes-int-or-string: true, maxLength: 10}
    l: {type: array, maxItems: 5, items: *integer}
    ls: &strings {type: array, maxItems: 4, items: *string}
    nl: {type: array, maxItems: 4, items: {<<: *string, nullable: true}}
    set: {<<: *strings, x-kubernetes-list-type: set}
    keyed:
      type: array
      maxItems: 3
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [k]
      items: {type: object, required: [k], properties: {k: {type: string, maxLength: 5}, v: *integer, tags: *strings}}
    m: {type: object, maxProperties: 6, additionalProperties: *string}
    o: {type: object, properties: {a: *integer}}
    namespace: {type: string, maxLength: 10}
    raw: {x-kubernetes-preserve-unknown-fields: true}
    pod: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
- &widget
  apiVersion: ${group}/v1
  kind: Widget
  metadata: {name: a}
  spec: {i: 3, f: 2, s: abc, n: null, b: aGk=, t: "2024-03-01T01:02:03.456+02:00", day: "2024-01-01", d: 1d 2h, ios: 5%,
    l: [3, 1, 2], ls: [x, y], nl: [a, null], set: [a, b], keyed: [{k: x, v: 1}, {k: y}], m: {a: x}, o: {a: 1},
    pod: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {}}}
- &probes {type: array, maxItems: 100}
- &probe {type: object, properties: {i: {type: integer, default: 3}, s: {<<: *string, default: abc}, n: *string, l: {type: array, maxItems: 5, items: *integer, default: [3, 1, 2]}}}
- &hundred [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}]
- &causes [reason, details.causes]

crds:
  literals: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "false", messageExpression: "'%s'.format([[0x1F, -0x1F, 1u, 0xFFu, 1e3, .5, -9223372036854775808, 18446744073709551615u, --1]])"},
    {rule: "false", messageExpression: "'%s'.format([['\\x41\\101\\u00e9\\U0001F600\\t', r'\\d', \"\"\"a\"b\"\"\", R'x', b'\\x41z', \"\\?\\`\"]])"},
    {rule: "false", messageExpression: "'%s'.format([[7 / 2, -7 / 2, -7 % 2, 7u % 4u, 1.0 / 0.0, 2 - 3 - 4, 2 + 3 * 4, -self.i]])"},
    {rule: "false", messageExpression: "'%s'.format([[1 < 1.5, 2u > 1, 1.0 <= 1u, dyn(1) == 1.0, dyn(1u) == 1, dyn('a') == 1, false < true, 'a' < 'B', b'a' < b'b']])"},
    {rule: "false", messageExpression: "'%s'.format([[9223372036854775807 < 9223372036854775808.0, 9007199254740993 > 9007199254740992.0, -1 < 1u]])"},
    {rule: "false", messageExpression: "'%s'.format([[1 in [1, 2], 'a' in {'a': 1}, dyn(1.0) in [1], dyn(1u) in {1: 2}, [1] in [[1]], self.s in []]])"},
    {rule: "false", messageExpression: "'%s'.format([[[1, 2] + [3], b'a' + b'b', {'b': 1, 'a': 2}, {1: 'x'}[1], [1, 2,], {true: 1.5}, [1, 2][dyn(1u)], [1, 2][dyn(1.0)]]])"},
    {rule: "false", messageExpression: "'%s'.format([[type(1), type(self), type(self.l), type(null), type(type(1)), type(self.t), type(self.d), type(self.?i), type(self.ios)]])"},
    {rule: "false", messageExpression: "'%s'.format([[type(self.t) == google.protobuf.Timestamp, type(ip('::1')) == net.IP, type(self.m) == map, type(1u) == uint]])"},
    {rule: "false", messageExpression: "'%s'.format([[type(url('/')), type(quantity('1')), type(semver('1.0.0')), type(format.uuid()), type(cidr('::/0'))]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.o == null, self.?i == null, has(self.m.a), has(self.m.z), has(self.n), has(self.?o.a), size(self.m), self.nl[0] == 'a', dyn(self.nl[1]) == null]])"},
    {rule: "false", messageExpression: "'%s'.format([[true ? 1 : 2, false ? 1 : true ? 2 : 3, !!true, 1 / 0 > 0 && false, 1 / 0 > 0 || true]])"},
    ]}}}}}]}}
  conversions: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "false", messageExpression: "'%s'.format([[int(1.9), int(-1.9), int('-12'), int('+3'), int(5u), int(self.t), int(self.d), uint(1.9), uint('7'), uint(0)]])"},
    {rule: "false", messageExpression: "'%s'.format([[double(1), double(1u), double('1e3'), double('-inf'), double('NaN'), double('.5'), bool('T'), bool('false'), bytes('é')]])"},
    {rule: "false", messageExpression: "'%s'.format([[string(1.0), string(100000.0), string(1000000.0), string(1e21), string(0.00001), string(-0.0), string(1.5e300), string(123456789.0)]])"},
    {rule: "false", messageExpression: "'%s'.format([[string(true), string(1u), string(b'ab'), string(duration('1h1.5s')), string(duration('-1ns')), string(timestamp('2020-01-01T00:00:00.120+05:30'))]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.t, self.day, self.d, self.b, self.f, timestamp(86400), duration('1.5h'), duration('0'), duration('3µs')]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.t + self.d, self.t - self.d, self.t - self.day, self.d + self.d, self.d - duration('1s'), self.d + self.t, self.t > self.day]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.t.getFullYear(), self.t.getMonth(), self.t.getDayOfYear(), self.t.getDayOfMonth(), self.t.getDate(), self.t.getDayOfWeek(), self.t.getHours(), self.t.getMinutes(), self.t.getSeconds(), self.t.getMilliseconds()]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.t.getHours('UTC'), self.t.getHours('-03:30'), self.t.getMinutes('-03:30'), self.t.getDate('+14:00'), self.t.getHours('')]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.d.getHours(), self.d.getMinutes(), self.d.getSeconds(), duration('1.5s').getMilliseconds()]])"},
    ]}}}}}]}}
  strings: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "false", messageExpression: "'%s'.format([['héllo'.charAt(1), 'a'.charAt(1), 'héllo'.indexOf('l'), 'héllo'.indexOf('l', 3), 'a'.indexOf(''), 'a'.indexOf('', 5), 'a'.indexOf('a', 5), ''.indexOf('a')]])"},
    {rule: "false", messageExpression: "'%s'.format([['héllo'.lastIndexOf('l'), 'héllo'.lastIndexOf('l', 2), 'ab'.lastIndexOf(''), ''.lastIndexOf('a'), 'ab'.lastIndexOf('a', 2), 'ab'.lastIndexOf('abc')]])"},
    {rule: "false", messageExpression: "'%s'.format([['a,b,'.split(','), ''.split(','), 'hé'.split(''), 'a,b,c'.split(',', 2), 'a,b'.split(',', 0), 'a,b'.split(',', -1), 'abc'.split('', 2), ''.split('')]])"},
    {rule: "false", messageExpression: "'%s'.format([['aaa'.replace('a', 'b', 2), 'hé'.replace('', '-'), 'ab'.replace('', '-', 2), 'aaa'.replace('aa', 'b'), 'a'.replace('a', 'b', 0), ''.replace('', 'x')]])"},
    {rule: "false", messageExpression: "'%s'.format([['héllo'.substring(1, 3), 'ab'.substring(2), 'ÉAb'.lowerAscii(), 'éaB'.upperAscii(), ' \\u00a0a b\\u3000\\n'.trim(), self.ls.join(), self.ls.join('-'), strings.quote('a\"\\\\\\n')]])"},
    {rule: "false", messageExpression: "'%s'.format([['a1b22'.find('[0-9]+'), 'a'.find('b'), 'a1b22'.findAll('[0-9]+'), 'a1b22'.findAll('[0-9]', 2), 'abc'.findAll('b*'), 'é'.findAll(''), 'a'.findAll('a', 0)]])"},
    {rule: "false", messageExpression: "'%s'.format([['ab'.matches('^a'), matches('ab', 'b$'), 'é'.matches('^\\\\pL$'), 'a'.matches('(?<n>a)'), 'a\\n'.matches('a$'), self.s.matches(self.s), 'é'.matches('^\\\\pL{1,1000}$')]])"},
    {rule: "false", messageExpression: "'%d %s %s %s %b %b %o %x %X %x %%'.format([1u, 1.5, null, b'a', -5, true, 8, 255, 'é', b'\\x01'])"},
    {rule: "false", messageExpression: "'%f %.2f %.0f %.1f %f %f %.3f'.format([1.5, 1234567.891, 2.5, -1234.25, 'NaN', 'Infinity', 0.0])"},
    {rule: "false", messageExpression: "'%e %.2e %e'.format([1234.5, 0.00012, -1.0])"},
    {rule: "false", messageExpression: "'%s %s %s %s'.format([dyn(self.o), self.m, self.t, int])"},
    ]}}}}}]}}
  lists: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "false", messageExpression: "'%s'.format([[self.l.sum(), self.l.min(), self.l.max(), self.ls.max(), [1.5, 2.0].sum(), [self.d, self.d].sum(), self.l.filter(x, false).sum(), self.l.lastIndexOf(1), self.l.indexOf(9), self.ls.isSorted()]])"},
    {rule: "false", messageExpression: "'%s'.format([[sets.contains([], []), sets.contains(self.l, [1]), sets.equivalent([1, 1], [1]), sets.intersects(self.l, []), sets.contains([[1]], [[1]])]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.l.map(x, x > 1, x * 2), self.l.existsOne(i, x, x == 3), self.l.transformList(i, x, i * x), self.l.transformMap(i, x, x > 1, x), self.m.transformMapEntry(k, v, {v: k}), self.m.exists_one(k, v, v == 'x')]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.l.all(x, 1 / (x - 3) > 5), self.l.exists(x, 1 / (x - 3) == 0), [].all(x, x > 0), self.l.map(self, self + 1), self.l.map(x, self.l.filter(y, y < x).size())]])"},
    {rule: "false", messageExpression: "'%s'.format([[dyn([?self.?n, ?self.?s]), dyn({?'a': self.?n, ?'b': self.?s}), self.l.first().value(), self.l.last().orValue(0), [self.?n, self.?s].unwrapOpt(), optional.unwrap([self.?i])]])"},
    {rule: "false", messageExpression: "'%s'.format([[optional.ofNonZeroValue('').hasValue(), optional.ofNonZeroValue(self.l).hasValue(), optional.ofNonZeroValue(0.0).hasValue(), self.?i == optional.of(3)]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.?o.optFlatMap(o, o.?a).value(), self.?n.optMap(n, n.size()).orValue(-1), self.?l[9].hasValue(), self.?m['a'].value(), self.l[?-1].hasValue(), self.?m.z.orValue('-')]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.set == ['b', 'a'], ['b', 'a'] == self.set, self.set + ['c', 'a'], ['a'] + self.set, self.set + ['c'] == ['c', 'b', 'a'], self.set != ['a', 'c']]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.keyed == [self.keyed[1], self.keyed[0]], [self.keyed[1], self.keyed[0]] == self.keyed, size(self.keyed + [self.keyed[0]]), self.keyed[0] in self.keyed]])"},
    {rule: "false", messageExpression: "'%s'.format([[self.pod.kind, self.pod.apiVersion, self.pod.metadata.name, has(self.pod.metadata.generateName), self.pod == self.pod, dyn(self.o).size(), dyn(self.o).map(k, k), 'a' in dyn(self.o)]])"},
    ]}}}}}]}}
  urls: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "false", messageExpression: "'%s'.format([[url('HTTPS://u:p@[::1]:80/a%2Fb/é?x=1&x=2+3&y&z=%zz&a;b#f')].map(u, '%s'.format([[u.getScheme(), u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath(), u.getQuery()]]))])"},
    {rule: "false", messageExpression: "'%s'.format([[url('mailto:a@b').getEscapedPath(), url('//h/p').getHost(), url('/a%2fb').getEscapedPath(), url('http://h:').getPort(), url('http://h').getEscapedPath(), url('/a') == url('/a'), url('/a') == url('/b')]])"},
    {rule: "false", messageExpression: "'%s'.format([['', '*', 'a:', 'http://', 'http://a b', 'http://a:b', 'http://a/%', '../a', 'http://a#b', 'http://a/#b', ':a', 'http://[::1', 'http://[::ffff:1.2.3.4]', 'http://a[::1]', 'http://[fe80::1%25e]', 'a://é', 'localhost:80', 'http://a?%', 'http://a/\\n'].map(s, isURL(s))])"},
    {rule: "false", messageExpression: "'%s'.format([['1.2.3', '1.2.3.4.5', '256.0.0.1', '::', '1::2::3', 'fe80::1%eth0', '::1.2.3.4', '1:2:3:4:5:6:7::', '1:2:3:4:5:6:7:8::', ' 1.2.3.4', '::00001'].map(s, isIP(s))])"},
    {rule: "false", messageExpression: "'%s'.format([['2001:DB8:0:0:1:0:0:1', '::1.2.3.4', '1:0:2:3:4:5:6:7', '0::0', '::0.0.1.2'].map(s, string(ip(s)))])"},
    {rule: "false", messageExpression: "'%s'.format([['0.0.0.0', '127.1.1.1', '169.254.0.1', '224.0.0.9', '239.1.1.1', '255.255.255.255', '10.0.0.1', '::', '::1', 'febf::1', 'ff12::1', 'fd00::1'].map(s, [ip(s)].map(a, '%b%b%b%b%b'.format([a.isUnspecified(), a.isLoopback(), a.isLinkLocalUnicast(), a.isLinkLocalMulticast(), a.isGlobalUnicast()]))[0])])"},
    {rule: "false", messageExpression: "'%s'.format([[string(cidr('10.1.2.3/12').masked()), string(cidr('10.1.2.3/12').ip()), cidr('0.0.0.0/0').containsIP('::1'), cidr('::/0').containsCIDR(cidr('1::/16')), cidr('10.0.0.1/8').containsIP(ip('10.9.9.9'))]])"},
    {rule: "false", messageExpression: "'%s'.format([['1.2.3.4', '1.2.3.4/33', '1.2.3.4/08', '1.2.3.4/0', '::/128', '::ffff:1.2.3.4/120', '1.2.3.4/+8'].map(s, isCIDR(s))])"},
    {rule: "false", messageExpression: "'%s'.format([['1', '1000m', '1.0', '1.5k', '1.5Ki', '1Ki', '1Ti', '100Ti', '1Pi', '1e3', '1.5e1', '10e-1', '1E', '9999999999999999999', '0', '0m', '0.0', '-5', '+5M'].map(s, quantity(s).isInteger())])"},
    {rule: "false", messageExpression: "'%s'.format([[sign(quantity('-1m')), quantity('1.5Gi').asApproximateFloat(), quantity('1k').sub(1).asInteger(), quantity('500m').add(quantity('500m')).isInteger(), quantity('1Ki') == quantity('1024'), quantity('1').add(1) == quantity('2'), quantity('1').isGreaterThan(quantity('999m'))]])"},
    {rule: "false", messageExpression: "'%s'.format([['', '.', '1.', 'Ki', '1ki', '1 ', '1e', '--1', '1Mi1'].map(s, isQuantity(s))])"},
    {rule: "false", messageExpression: "'%s'.format([['1.0.0-alpha', '1.0.0-alpha.1', '1.0.0-2', '1.0.0-11', '1.0.0-beta', '1.0.0', '1.0.0-alpha+b', '0.9.9'].map(s, semver(s).compareTo(semver('1.0.0-alpha')))])"},
    {rule: "false", messageExpression: "'%s'.format([['1.0', '01.0.0', '1.0.0-01', '1.0.0-', '1.0.0+', '1.0.0+01', 'v1', '1-a', '01.02.03-a', '', '1.0.0.0'].map(s, '%b%b'.format([isSemver(s), isSemver(s, true)]))])"},
    {rule: "false", messageExpression: "'%s'.format([[semver('v01.2', true).minor(), semver('1.2.3').patch(), semver('1.0.0+a') == semver('1.0.0+b'), semver('1.0.0-2').isLessThan(semver('1.0.0-11'))]])"},
    {rule: "false", messageExpression: "'%s'.format([[format.dns1123Label(), format.dns1123LabelPrefix(), format.dns1035LabelPrefix(), format.dns1123SubdomainPrefix(), format.labelValue(), format.qualifiedName()].map(f, ['a-', '1.a', '_-', ''].map(s, f.validate(s).hasValue()))])"},
    {rule: "false", messageExpression: "'%s'.format([[format.uri(), format.uuid(), format.byte(), format.date(), format.datetime(), format.dns1035Label()].map(f, f.validate('?').value())])"},
    {rule: "false", messageExpression: "'%s'.format([[format.named('x').hasValue(), format.named('uuid').value() == format.uuid(), format.date().validate('2020-02-29').hasValue()]])"},
    ]}}}}}]}}
  failing-arithmetic: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "self.i % 0 == 0"},
    {rule: "9223372036854775807 + self.i > 0"},
    {rule: "1u - uint(self.i) > 0u"},
    {rule: "-9223372036854775808 % -1 == 0"},
    {rule: "-(-9223372036854775808) > 0"},
    {rule: "uint(-self.i) > 0u"},
    {rule: "uint(-self.f) > 0u"},
    {rule: "int(self.f * 1e300) > 0"},
    {rule: "int(self.s) > 0"},
    {rule: "double(self.s) > 0.0"},
    {rule: "bool(self.s)"},
    {rule: "string(b'\\xff' + self.b) == ''"},
    {rule: "timestamp('9999-12-31T00:00:00Z') + self.d > self.t"},
    {rule: "timestamp('9999-12-31T00:00:00Z') - self.t > self.d"},
    {rule: "self.t.getHours('Nowhere') > 0"},
    {rule: "self.f * 0.0 / 0.0 < 1.0"},
    {rule: "self.l[-1] > 0"},
    {rule: "self.l[dyn(0.5)] > 0"},
    {rule: "self.l[dyn('a')] > 0"},
    {rule: "self.m['z'] == ''"},
    {rule: "self.n == ''"},
    {rule: "self.?n.value() == ''"},
    {rule: "dyn(self.i).a == 1"},
    {rule: "has(dyn(self.i).a)"},
    {rule: "self.nl[1].size() > 0"},
    {rule: "self.l.transformMapEntry(i, x, {1: x}).size() > 0"},
    {rule: "{self.i: 1, 3: 2}[3] == 1"},
    {rule: "self.l.exists_one(x, 1 / (x - 3) == 0)"},
    {rule: "dyn(self.i).all(x, true)"},
    ]}}}}}]}}
  failing-values: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "self.ios > 1"},
    {rule: "self.ios + 1 > 0"},
    {rule: "self.ios % 2 == 0"},
    {rule: "-self.ios > 0"},
    {rule: "!self.ios == true"},
    {rule: "self.ios && true"},
    {rule: "(self.ios ? 1 : 2) > 0"},
    {rule: "1 in self.ios"},
    {rule: "size(dyn(self.i)) > 0"},
    {rule: "dyn(self.i).matches('a')"},
    {rule: "dyn(self.i).startsWith('a')"},
    {rule: "dyn(self.i).contains('a')"},
    {rule: "dyn(self.i).lowerAscii() == ''"},
    {rule: "dyn(self.i).indexOf('a') > 0"},
    {rule: "dyn(self.i).find('a') == ''"},
    {rule: "isQuantity(dyn(self.i))"},
    {rule: "isIP(dyn(self.i))"},
    {rule: "int(dyn(self.l)) > 0"},
    {rule: "string(dyn(self.l)) == ''"},
    {rule: "duration(dyn(self.f)) > self.d"},
    {rule: "dyn(self.l).join() == ''"},
    {rule: "dyn(self.i).getHours() > 0"},
    {rule: "dyn(self.i) + 'a' == ''"},
    {rule: "dyn(true) + 1 > 0"},
    {rule: "dyn(self.l) < 1"},
    {rule: "dyn(self.l) == 1"},
    {rule: "dyn(self.l) != 1 && dyn([1]) == 1"},
    {rule: "dyn(self.o) == 'a'"},
    {rule: "dyn(quantity('1')) == 1"},
    {rule: "-dyn(1u) == 1"},
    {rule: "dyn(self.f) % 2 == 0"},
    {rule: "dyn(self.i).matches(self.s)"},
    ]}}}}}]}}
  failing-libraries: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
    {rule: "self.s.charAt(9) == ''"},
    {rule: "self.s.substring(2, 1) == ''"},
    {rule: "self.s.substring(1, 9) == ''"},
    {rule: "self.s.indexOf('a', -1) == 0"},
    {rule: "self.s.matches(self.s + '(')"},
    {rule: "self.s.find(self.s + '[') == ''"},
    {rule: "self.s.findAll('*' + self.s) == []"},
    {rule: "('%d' + self.s).format([self.s]) == ''"},
    {rule: "('%s %s' + self.s).format([1]) == ''"},
    {rule: "('%z' + self.s).format([1]) == ''"},
    {rule: "'%s'.format([dyn(self.?i)]) == ''"},
    {rule: "url(self.s) == url('/')"},
    {rule: "url('http://a:b') == url('/')"},
    {rule: "url('http://a b') == url('/')"},
    {rule: "url('/%z') == url('/')"},
    {rule: "url('http://[::.1]') == url('/')"},
    {rule: "url('http://[1.2.3.4]') == url('/')"},
    {rule: "url('http://u%:p@h') == url('/')"},
    {rule: "ip(self.s).family() == 4"},
    {rule: "ip('1.2.3').family() == 4"},
    {rule: "ip('1.2.3.04').family() == 4"},
    {rule: "ip('1.2.3.x').family() == 4"},
    {rule: "ip('1.2.3.4/8').family() == 4"},
    {rule: "ip('1::2::3').family() == 4"},
    {rule: "ip('1:2').family() == 4"},
    {rule: "ip('::g').family() == 4"},
    {rule: "ip('fe80::1%a').family() == 4"},
    {rule: "ip.isCanonical('::ffff:1.2.3.4')"},
    {rule: "cidr('1.2.3.4').prefixLength() > 0"},
    {rule: "cidr('1.2.3.4/33').prefixLength() > 0"},
    {rule: "cidr('1.2.3/8').prefixLength() > 0"},
    {rule: "cidr('::/0').containsIP(self.s)"},
    {rule: "cidr('::/0').containsCIDR(self.s)"},
    {rule: "quantity('1m').asInteger() > 0"},
    {rule: "quantity('1ki').isInteger()"},
    {rule: "semver(self.s).major() > 0"},
    {rule: "semver('1.x.0').major() > 0"},
    {rule: "semver('01.0.0').major() > 0"},
    {rule: "semver('1.0.0-a_b').major() > 0"},
    {rule: "semver('1-a', true).major() > 0"},
    ]}}}}}]}}
  # The rules on spec use up all but a few hundred of the object's budget.
  budget: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-validations: [
    &burn {rule: "[self.text.replace('a', self.text)].all(t, t.contains(t))"},
    *burn, *burn, *burn, *burn, *burn, *burn, *burn, *burn, *burn, 
    {rule: "[self.text.replace('a', self.rest) + self.tail].all(t, t.contains(t.substring(10)))"},
    &trim {rule: self.text.contains(self.text)}, *trim, *trim, *trim, *trim], properties: {
    text: {type: string, maxLength: 100, default: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa},
    rest: {type: string, maxLength: 100, default: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa},
    tail: {type: string, maxLength: 100, default: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa},
    r0: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.i > 0"}]}},
    r1: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "has(self.s) && self.s != ''"}]}},
    r2: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.i > 0 ? self.i == 3 : false"}]}},
    r3: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "!has(self.n) && !self.l[?7].hasValue()"}]}},
    r4: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l.all(x, x > 0)"}]}},
    r5: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l.exists(x, x == 1)"}]}},
    r6: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l.exists_one(x, x == 3)"}]}},
    r7: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l.map(x, x).size() > 0"}]}},
    r8: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l[self.i - 2] > 0 && self.l[0] > 0"}]}},
    r9: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.l.all(x, self.l[x - 1] > 0)"}]}},
    r10: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.s in ['abc', 'b'] && self.i in self.l"}]}},
    r11: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.?n.orValue('') == '' && self.?s.hasValue()"}]}},
    r12: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "self.s.matches('^[a-z]+$') && self.s.split('b')[0] == 'a'"}]}},
    r13: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "[self.i, 1].sum() > 0"}]}},
    r14: {<<: *probes, items: {<<: *probe, x-kubernetes-validations: [{rule: "(self.i > 0 ? self.s : self.n).size() > 0"}]}},
    }}}}}}]}}

cases:
- name: the results of literals and operators
  crds: [literals]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the results of conversions
  crds: [conversions]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the results of strings
  crds: [strings]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the results of lists, macros and optionals
  crds: [lists]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the results of URLs, addresses, quantities, versions and formats
  crds: [urls]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the errors of arithmetic, conversions and indexes
  crds: [failing-arithmetic]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the errors of values of the wrong type
  crds: [failing-values]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the errors of libraries
  crds: [failing-libraries]
  steps:
  - {POST: "${custom}/widgets", body: *widget, only: *causes}

- name: the compiler's complaints about types
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
      {rule: "self.i == 1.0"},
      {rule: "self.s + 1 == ''"},
      {rule: "self.nope.a && self.neither"},
      {rule: "self.i.a"},
      {rule: "self.i == null"},
      {rule: "self.l == null"},
      {rule: "self.s.size(1) > 0"},
      {rule: "size(self.i) > 0"},
      {rule: "self.i && true"},
      {rule: "(self.i ? 1 : 2) > 0"},
      {rule: "(true ? 1 : 'a') == 1"},
      {rule: "self.i.all(x, true)"},
      {rule: "self.l.all(x, x)"},
      {rule: "self.l.map(x, y) == []"},
      {rule: "self.l['a'] == 1"},
      {rule: "self.ios"},
      {rule: "self.?i"},
      {rule: "self.?i > 1"},
      {rule: "self.l.sum() == ''"},
      {rule: "self.ls.sum() == ''"},
      {rule: "self.s.reverse() == ''"},
      {rule: "self.l.slice(0, 1) == []"},
      {rule: "self.l.sortBy(x, x) == []"},
      {rule: "self.l.existsOne(x, true)"},
      {rule: "math.abs(1) == 1"},
      {rule: "cel.bind(x, 1, x == 1)"},
      {rule: "quantity('1').sign() == 1"},
      {rule: "quantity('1') < quantity('2')"},
      {rule: "url('/').host == ''"},
      {rule: "self.raw == 1"},
      {rule: "self.pod.metadata.namespace == ''"},
      {rule: "self.max-age > 0"},
      {rule: "Widget{a: 1} == 1"},
      {rule: "type(1) == dyn"},
      {rule: "[?1] == []"},
      {rule: "'é' + 1 == 'é'"},
      ]}}}}}]}}

- name: the compiler's complaints about literals
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
      {rule: "[1, 'a'].size() > 0"},
      {rule: "[1, self.ios].size() > 0"},
      {rule: "{'a': 1, 'b': 'x', 2: 3}.size() > 0"},
      {rule: "[[], [1]].size() > 0"},
      {rule: "[null, self.d].size() > 0"},
      {rule: "self.s.matches('(')"},
      {rule: "matches(self.s, '(')"},
      {rule: "self.s.find('[a') == ''"},
      {rule: "self.s.findAll('a{2,1}') == []"},
      {rule: "duration('1d') > self.d"},
      {rule: "timestamp('2020-01-01') > self.t"},
      {rule: "int('x') > 0"},
      {rule: "'%d'.format(['a']) == ''"},
      {rule: "'%s'.format([1, 2]) == ''"},
      {rule: "'%s %s'.format([1]) == ''"},
      {rule: "'%'.format([1]) == ''"},
      {rule: "'%f'.format([1]) == ''"},
      {rule: "'%s'.format([[self.?i]]) == ''"},
      {rule: "9223372036854775808 > 0"},
      {rule: "18446744073709551616u > 0u"},
      {rule: "1e999 > 0.0"},
      {rule: "'\\ud800' == ''"},
      {rule: "has(self)"},
      {rule: "has(self.m['a'])"},
      {rule: "self.l.all(1, true)"},
      {rule: "self.l.map(x.y, 1) == []"},
      {rule: "self.l.all(x, x, true)"},
      {rule: "self.?i.optMap(1, 1).hasValue()"},
      {rule: "namespace == 1"},
      ]}}}}}]}}

- name: the compiler's complaints about syntax
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {<<: *sample, x-kubernetes-validations: [
      {rule: "self.i = 1"},
      {rule: "self.i >"},
      {rule: "self.i > 1)"},
      {rule: "(self.i > 1"},
      {rule: "self.l[0 > 1"},
      {rule: "self.i 1"},
      {rule: "self.i and true"},
      {rule: "self."},
      {rule: "self.true"},
      {rule: "true ? true"},
      {rule: "self.i & 1"},
      {rule: "self.i | 1 == 1"},
      {rule: "self.s == 'a"},
      {rule: "self.s.size("},
      {rule: "self.s.contains('a'"},
      {rule: "self.s == #"},
      {rule: "true && && true"},
      ]}}}}}]}}

# A million repeats make the factor in each cause a tenth of the estimate.
- name: the estimated cost of each function
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: array, maxItems: 1000000, items: {<<: *sample, x-kubernetes-validations: [
      {rule: "(self.s == 'abc') || [] == []"},
      {rule: "(self.s == self.s && self.i == self.i && self.o == self.o) || [] == []"},
      {rule: "(self.e == self.s || self.ios == self.s) || [] == []"},
      {rule: "(self.l == self.l && self.m != self.m) || [] == []"},
      {rule: "(self.s < self.s && self.t < self.t && self.b == self.b) || [] == []"},
      {rule: "(self.s.matches('^[a-z]+(-[a-z]+)*$')) || [] == []"},
      {rule: "(matches(self.s, 'abcdefgh')) || [] == []"},
      {rule: "(self.s.contains(self.s)) || [] == []"},
      {rule: "(self.s.startsWith(self.s) && self.s.endsWith('a')) || [] == []"},
      {rule: "(self.s + self.s + 'abc' == self.s) || [] == []"},
      {rule: "(self.s in self.ls && self.s in ['a', 'b'] && self.s in self.m) || [] == []"},
      {rule: "(self.l.all(x, x > 0)) || [] == []"},
      {rule: "(self.l.exists(x, x > 0)) || [] == []"},
      {rule: "(self.l.exists_one(x, x > 0)) || [] == []"},
      {rule: "(self.l.map(x, x + 1).size() > 0) || [] == []"},
      {rule: "(self.ls.filter(x, x != '').all(y, y.matches('abcd'))) || [] == []"},
      {rule: "(self.ls.map(x, x.lowerAscii()).exists(y, y == 'abc')) || [] == []"},
      {rule: "(self.m.all(k, k.matches('^[a-z]+$') && self.m[k].matches('^[a-z]+$'))) || [] == []"},
      {rule: "(self.m.all(k, v, v.contains(k) && v.matches('a'))) || [] == []"},
      {rule: "(self.ls.all(i, v, i == 0 || self.ls[i - 1] < v)) || [] == []"},
      {rule: "(self.m.transformMap(k, v, v).size() > 0) || [] == []"},
      {rule: "(self.m.a.size() > 0 && self.m.a == 'abc') || [] == []"},
      {rule: "(self.keyed.all(x, self.keyed.exists_one(y, x.k == y.k))) || [] == []"},
      {rule: "(self.keyed.all(x, x.tags.all(t, t != x.k))) || [] == []"},
      {rule: "(self.keyed.all(x, x.tags.all(t, x.v > 0))) || [] == []"},
      {rule: "(self.keyed.map(x, x.k).all(k, k == self.s)) || [] == []"},
      {rule: "(self.keyed[0].k.matches('abcd')) || [] == []"},
      {rule: "(has(self.o) && has(self.o.a) ? self.o.a > 0 : self.s == self.s) || [] == []"},
      {rule: "((has(self.s) ? self.s : 'abc').matches('abcd')) || [] == []"},
      {rule: "(self.?s.orValue('') == 'abc') || [] == []"},
      {rule: "(self.?o.a.orValue(0) == self.i) || [] == []"},
      {rule: "(self.?s.optMap(s, s == 'abc').orValue(true)) || [] == []"},
      {rule: "(self.?ls[0].hasValue() && self.ls[?0].hasValue()) || [] == []"},
      {rule: "(['abc', 'defghijklmnopq'].all(x, x.contains(self.s))) || [] == []"},
      {rule: "({'a': 'bc'}['a'].contains(self.s)) || [] == []"},
      {rule: "(dyn(self.s).matches('abcd')) || [] == []"},
      {rule: "(type(self.ios) == string && type(self.i) == int) || [] == []"},
      {rule: "(self.ios.matches('abcd') && self.ios > 1 && self.ios + self.ios == 'a') || [] == []"},
      {rule: "(self.s.split('/').all(p, p != '')) || [] == []"},
      {rule: "(self.s.split('/', 2).all(p, p.size() > 0)) || [] == []"},
      {rule: "(self.s.replace('a', 'bcd').contains('a') && self.s.replace('abc', 'd') != self.s) || [] == []"},
      {rule: "(self.s.trim().substring(1).upperAscii() == self.s) || [] == []"},
      {rule: "(self.s.indexOf('a') > 0 && self.ls.indexOf('a') > 0 && self.l.isSorted()) || [] == []"},
      {rule: "(self.ls.join(', ').contains('a')) || [] == []"},
      {rule: "(self.s.find('abcd') == self.s && self.s.findAll('a').size() > 0) || [] == []"},
      {rule: "(sets.contains(self.ls, self.ls) && sets.equivalent(self.l, [1])) || [] == []"},
      {rule: "(string(bytes(self.s)) == self.s && strings.quote(self.s) == self.s) || [] == []"},
      {rule: "('%s and then some more'.format([self.s]) == 'abc') || [] == []"},
      {rule: "(isURL(self.s) && url(self.s).getHost() == 'abc' && url(self.s) == url(self.s)) || [] == []"},
      {rule: "(isIP(self.s) && ip.isCanonical(self.s) && ip(self.s) == cidr(self.s).ip()) || [] == []"},
      {rule: "(cidr(self.s).containsIP(self.s) && cidr(self.s).containsCIDR(cidr(self.s))) || [] == []"},
      {rule: "(quantity(self.s).isLessThan(quantity('1')) && quantity(self.s) == quantity('1') && isSemver(self.s, true)) || [] == []"},
      {rule: "(!format.dns1123Label().validate(self.s).hasValue()) || [] == []"},
      {rule: "(duration(self.s) > duration('1s') && int(self.s) > 0) || [] == []"},
      {rule: "(string(self.i).matches('a')) || [] == []"},
      {rule: "(string(self.s) == self.s) || [] == []"},
      {rule: "(self.?s == self.?s) || [] == []"},
      {rule: "(['a', 'b'].join() == 'a') || [] == []"},
      {rule: "(self.m.a == self.m.b) || [] == []"},
      {rule: "((self.ls + self.ls).all(x, x == 'abc')) || [] == []"},
      {rule: "(self.pod.metadata.name == 'abc') || [] == []"},
      {rule: "(self.namespace == self.s) || [] == []"},
      {rule: "(self.__namespace__ == self.s) || [] == []"},
      ]}}}}}}]}}

- name: the item at which the budget runs out shows what a rule costs to run
  crds: [budget]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r0: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r1: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r2: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r3: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r4: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r5: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r6: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r7: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r8: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r9: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r10: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r11: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r12: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r13: *hundred}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *widget, spec: {r14: *hundred}}, only: *causes}
