tensors:
  - subgraph: 0
    tensor: 1
    compression:
      - lut:
          index_bitwidth: 2
          per_channel:
            axis: 0

  - name: huffman_a
    compression:
      - huffman:
          table: 0

  - name: huffman_b
    compression:
      - huffman:
          table: 0

  - name: pruned
    compression: [pruning]

  - name: sliced
    slice_channels: 3
    compression: [huffman]
