election: [operator]
# Which node gets which range rightly depends on the order.
waive: [END/nodes/metadata.annotations.range]
invariants:
  - name: no two nodes have one range
    each: {apiVersion: v1, kind: Node}
    rule: >-
      !has(object.metadata.annotations) || !('range' in object.metadata.annotations) ||
      objects.exists_one(other, other.kind == 'Node' &&
        other.metadata.?annotations.?range.orValue('') == object.metadata.annotations.range)
steps:
  - apply: {apiVersion: v1, kind: Node, metadata: {name: n1}}
  - apply: {apiVersion: v1, kind: Node, metadata: {name: n2}}
  - apply: {apiVersion: v1, kind: Node, metadata: {name: n3}}
