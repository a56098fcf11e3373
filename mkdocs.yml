site_name: evengraph
strict: true
use_directory_urls: false  # so that site/index.html opens from disk

theme:
  name: mkdocs
  highlightjs: false  # it would come from a CDN
  color_mode: auto

validation:
  anchors: warn
  unrecognized_links: warn

nav:
  - Start: index.md
  - Jobs:
      - Audit a model's decisions: audit.md
      - Train within a bound: train.md
      - Links and recommendations: links.md
      - In your PyTorch Geometric model: pyg.md
      - Share a synthetic graph: generate.md
      - Compare methods, and debias: compare.md
      - Streams and partitions: stream.md
  - Reference:
      - Choosing a criterion: criteria.md
      - Methods: methods.md
      - Graphs and files: graphs.md
      - Published data sets: datasets.md
      - Reports: reports.md
      - Python API: api.md
      - Architecture: architecture.md
  - Measured:
      - Results: results.md
      - The talk's experiments: experiments.md
      - Speed and scale: scale.md
