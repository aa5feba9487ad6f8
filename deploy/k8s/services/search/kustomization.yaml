bases:
  - ../../process
nameSuffix: -search
commonLabels:
  component: search
