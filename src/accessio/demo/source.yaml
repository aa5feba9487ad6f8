id: sample-office
name: Sample Statistics Office
date: "{date}"
document: "{title-href}"
files: [{url: "{table-href}", label: "{table}"}]
filenames: {pdf: "office_{yyyy}{mm}{dd}.pdf"}
s3_path: /docs/sample-office/
metadata:
  titleInfo: [{title: "{title}"}]
  name: "{authors | names | invert}"
  originInfo: {publisher: Sample Statistics Office}
  language: [eng]
  typeOfResource: text
  accessCondition: {"@type": use and reproduction, value: No rights reserved.}
sitemap:
  _id: sample-office
  startUrl: ["ORIGIN/"]
  selectors:
    - {id: item, type: SelectorElement, selector: li.publication, multiple: true, parentSelectors: [_root]}
    - {id: title, type: SelectorLink, selector: a, parentSelectors: [item]}
    - {id: date, type: SelectorText, selector: time, parentSelectors: [item]}
    - {id: authors, type: SelectorText, selector: .authors, parentSelectors: [item]}
    - {id: table, type: SelectorLink, selector: .table a, parentSelectors: [item]}
