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
      - Share a synthetic graph: generate.md
  - Reference:
      - Choosing a criterion: criteria.md
      - Graphs and files: graphs.md
      - Reports: reports.md
      - Results: results.md
      - Architecture: architecture.md
