// The look of a paper and of its key. Whatever users wrote arrives as arguments.

#let faint = luma(90)
#let rule = 0.6pt + luma(60)

#let pages(title, version, who, size, is-key: false, body) = {
  set document(title: title)
  let side = text.with(size: 9pt, fill: faint)
  set page(
    paper: size,
    margin: (x: 1.9cm, top: 2.3cm, bottom: 2cm),
    header: side(grid(
      columns: (1fr, auto),
      gutter: 1em,
      title + if is-key [: *key, not for students*],
      text(fill: black, weight: "bold", "Version " + version),
    )),
    footer: side[#who #h(1fr) #context counter(page).display("1 / 1", both: true)],
  )
  set text(size: if is-key { 9.5pt } else { 10.5pt }, hyphenate: false)
  set par(linebreaks: "simple", spacing: 1em)
  set math.mat(column-gap: 0.8em)
  body
}

#let title(name, points) = block(below: 1em, text(size: 19pt, weight: "bold", name) + h(1fr) + points)

#let section(name) = block(
  sticky: true, above: 1.8em, below: 1em, width: 100%, stroke: (bottom: rule), inset: (bottom: 4pt),
  text(size: 13pt, weight: "bold", name),
)

#let field(label, value) = box(
  width: 1fr, stroke: (bottom: rule), inset: (top: 1.2em, bottom: 4pt), text(fill: faint, label + ": ") + value,
)

// A question stays on one page, unless it is `long`.
#let task(number, points, long: false, body) = block(breakable: long, above: 1.6em, width: 100%, {
  block(sticky: true, below: 0.7em, strong("Question " + number) + h(1fr) + text(fill: faint, points))
  body
})

// Shrinks what is wider than the page, as a long formula cannot be broken.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { return block(width: 100%, body) }
  scale(room.width / width * 100%, reflow: true, box(width: width, body))
})

// At 96 pixels to the inch, unless it would be wider than its room or higher than 9 cm.
#let picture(svg, width, height) = box(layout(room => image(
  bytes(svg), format: "svg", width: calc.min(width * 0.75pt, room.width, 9cm.to-absolute() * width / height),
)))

#let code(source) = block(width: 100%, fill: luma(245), inset: 6pt, text(size: 0.92em, raw(source, block: true)))

#let data(columns, ..cells) = align(center, block(breakable: cells.pos().len() > 15 * columns, table(
  columns: columns, stroke: 0.4pt + faint, align: center + horizon, inset: (x: 7pt, y: 5pt),
  fill: (_, row) => if row == 0 { luma(238) }, ..cells,
)))

#let how(words) = text(size: 9pt, fill: faint, words)
#let blank(width, height: 0.9cm) = rect(width: width, height: height, stroke: rule)
#let answer(words, boxes) = grid(columns: (1fr, auto), gutter: 1em, align: right + horizon, how(words), boxes)
#let entries(columns, count, width) = grid(
  columns: (width,) * columns, rows: 0.9cm, stroke: rule, ..([],) * count,
)
#let options(..texts) = grid(
  columns: (auto, 1fr), column-gutter: 0.6em, row-gutter: 0.8em, inset: (x, _) => if x == 0 { (left: 1em) } else { 0pt },
  ..texts.pos().enumerate().map(((at, body)) => (strong(numbering("A.", at + 1)), body)).flatten(),
)
#let gap = box(width: 2.6cm, height: 0.5cm)
#let lines(count) = block(breakable: false, stroke: rule, inset: (x: 6pt, bottom: 6pt), grid(
  columns: 1fr, rows: (0.75cm,) * count, stroke: (bottom: 0.3pt + luma(190)), ..([],) * count,
))
#let right-answer(body) = block(width: 100%, stroke: (left: 2pt + black), inset: (left: 6pt, y: 2pt), sticky: true, body)
