package page

import (
	"bytes"
	"slices"
	"text/template"

	"suture.dev/suture/internal/lab/bench/results"
)

// plot is horizontal bars in groups, on one scale from zero. It is drawn here, as a plotting library would bring its
// fonts and its PDF and image back ends into go.mod and every build of the tests, for the sake of rectangles.
type plot struct {
	title string
	bars  []bar
}

type bar struct {
	group string
	who   results.Contender
	value float64
	label string
	// samples are drawn as dots.
	samples []float64
}

var svg = template.Must(template.New("svg").Parse(
	`<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{{.Height}}" font-family="sans-serif" font-size="13" fill="#222">
<title>{{html .Title}}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-weight="bold">{{html .Title}}</text>
{{- range .Rows}}
<g transform="translate(270 {{.Y}})">
{{- with .Group}}<text x="-258" y="12" font-weight="bold">{{html .}}</text>{{end -}}
<text x="-8" y="12" text-anchor="end">{{html .Name}}</text><rect width="{{.Width}}" height="15" fill="{{.Colour}}"/>
{{- range .Dots}}<circle cx="{{.}}" cy="7.5" r="2.5" fill-opacity="0.6"/>{{end -}}
<text x="{{.End}}" dx="8" y="12">{{html .Label}}</text></g>
{{- end}}
</svg>
`))

// row is a bar in pixels.
type row struct {
	Group, Name, Label, Colour string
	Y, Width, End              int
	Dots                       []int
}

func (b bar) reach() float64 { return slices.Max(append([]float64{b.value}, b.samples...)) }

// draw gives nothing for a plot with no bars.
func (p plot) draw() ([]byte, error) {
	if len(p.bars) == 0 {
		return nil, nil
	}
	const longest, pitch, gap = 430, 19, 12
	most := 1.0
	for _, b := range p.bars {
		most = max(most, b.reach())
	}
	pixels := func(value float64) int { return int(value / most * longest) }
	var rows []row
	y := 2 * gap
	for i, b := range p.bars {
		r := row{Name: nameOf(b.who), Label: b.label, Colour: "#b8bec6", Width: max(1, pixels(b.value)), End: pixels(b.reach())}
		if b.who == results.Suture {
			r.Colour = "#4c9be8"
		}
		if i == 0 || p.bars[i-1].group != b.group {
			r.Group, y = b.group, y+gap
		}
		for _, sample := range b.samples {
			r.Dots = append(r.Dots, pixels(sample))
		}
		r.Y, y = y, y+pitch
		rows = append(rows, r)
	}
	var drawn bytes.Buffer
	err := svg.Execute(&drawn, struct {
		Title  string
		Height int
		Rows   []row
	}{p.title, y + gap, rows})
	return drawn.Bytes(), err
}
