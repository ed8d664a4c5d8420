%YAML 1.1
---
tensors:
  - &first {subgraph: 0x0, tensor: 1:30, compression: &lut [lut: {index_bitwidth: 0b11, per_tensor: ~}]}
  - <<: *first # A comment.
    tensor: !!int "1_0"
  - name: |-
      a block
    compression: *lut
  - {name: "\u00e9", compression: [huffman: {root_bitwidth: 4}]}
  - {name: 'f', compression: [float]}
