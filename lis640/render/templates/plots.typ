// A question's plots. Typst draws them several times faster than matplotlib would.
// Lines and points differ without colour, since exams are printed in black and white.

#let (width, height) = (5.8cm, 3.9cm)
#let dashes = ("solid", "dashed", "dotted", "dash-dotted")
#let markers = (
  circle(radius: 2.5pt, fill: black),
  square(size: 5pt, fill: white, stroke: 0.8pt),
  polygon.regular(size: 7pt, vertices: 3, fill: luma(110)),
  circle(radius: 2.5pt, fill: white, stroke: 0.8pt),
  text(size: 12pt, sym.times),
  square(size: 5pt, fill: black),
)

#let pen(index) = (thickness: 1.1pt, dash: dashes.at(calc.rem(index, 4)), join: "round")
#let marker(index) = markers.at(calc.rem(index, markers.len()))
#let centred(x, y, body) = place(dx: x, dy: y, box(width: 0pt, height: 0pt, place(center + horizon, body)))

// Coordinates are shares of the frame. A tick is a share and its label.
#let frame(x-ticks, y-ticks, series) = box(width: width, height: height, stroke: 0.5pt, {
  let at((x, y)) = (x * width, (1 - y) * height)
  for (share, label) in x-ticks {
    place(line(start: at((share, 0)), end: at((share, 1)), stroke: 0.3pt + luma(200)))
    centred(share * width, height + 7pt, box(width: 2cm, label))
  }
  for (share, label) in y-ticks {
    place(line(start: at((0, share)), end: at((1, share)), stroke: 0.3pt + luma(200)))
    centred(-1cm - 3pt, (1 - share) * height, box(width: 2cm, align(right, label)))
  }
  for (index, (_, style, points)) in series.enumerate() {
    if style == "line" and points.len() > 1 {
      place(curve(stroke: pen(index), curve.move(at(points.first())), ..points.map(at).map(curve.line)))
    } else {
      for point in points { centred(..at(point), marker(index)) }
    }
  }
})

#let legend(series) = for (index, (label, style, _)) in series.enumerate() {
  let sample = if style == "line" { box(line(length: 18pt, stroke: pen(index)), baseline: -2pt) } else { box(marker(index)) }
  if label != "" [#box(sample + h(3pt) + label) #h(6pt)]
}

#let plot(title, x-label, y-label, x-ticks, y-ticks, series) = grid(
  columns: (12pt, 24pt, width), row-gutter: (4pt, 15pt, 5pt), align: center + horizon,
  [], [], strong(title),
  rotate(-90deg, reflow: true, y-label), [], frame(x-ticks, y-ticks, series),
  [], [], x-label,
  [], [], legend(series),
)

#let plots(..each) = align(center, block(breakable: false, text(size: 8pt, grid(
  columns: calc.min(2, each.pos().len()), gutter: 1.5em, ..each,
))))
