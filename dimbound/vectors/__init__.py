"""Word vectors: training, file formats, PCA and nearest neighbours."""
