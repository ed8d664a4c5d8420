# The target is another directory's.
crimp_add_model(firmware scale.mlir ${MODEL_PROCESSOR})
