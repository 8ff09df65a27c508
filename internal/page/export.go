package page

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

// CSV writes the header and rows. The cells that a row shares with the one above
// are filled in, and text that a spreadsheet would run gets a leading apostrophe.
func (t Table) CSV() []byte {
	var rows [][]string
	var above []string
	for _, row := range t.withHeader() {
		row = slices.Clone(row)
		for j := 0; j < min(len(row), len(above)) && row[j] == ""; j++ {
			row[j] = above[j]
		}
		rows, above = append(rows, list.Map(row, inert)), row
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // A Buffer cannot fail.
	return text.Bytes()
}

func inert(cell string) string {
	switch text := strings.TrimSpace(cell); {
	case text == Missing:
		return ""
	case text != "" && strings.ContainsRune("=+-@", rune(text[0])) && !isNumber(text):
		return "'" + cell
	}
	return cell
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	return err == nil
}

// LaTeX writes a tabular environment that needs no package, under the caption as a comment.
func (t Table) LaTeX() []byte {
	var out bytes.Buffer
	numeric, columns := t.numericColumns(), 1
	for _, row := range t.withHeader() {
		columns = max(columns, len(row))
	}
	out.WriteString("% " + escapeLaTeX(t.Caption) + "\n\\begin{tabular}{")
	for j := range columns {
		if numeric(j) {
			out.WriteByte('r')
		} else {
			out.WriteByte('l')
		}
	}
	out.WriteString("}\n\\hline\n")
	if len(t.Header) > 0 {
		out.WriteString(t.latexRow(-1, t.Header) + "\\hline\n")
	}
	grouped := slices.ContainsFunc(t.Rows, continues)
	for i, row := range t.Rows {
		if grouped && i > 0 && !continues(row) {
			out.WriteString("\\hline\n")
		}
		out.WriteString(t.latexRow(i, row))
	}
	out.WriteString("\\hline\n\\end{tabular}\n")
	return out.Bytes()
}

func (t Table) latexRow(i int, row []string) string {
	cells := list.Map(row, escapeLaTeX)
	for j, cell := range cells {
		if t.Strong[Cell{i, j}] {
			cells[j] = `\textbf{` + cell + "}"
		}
	}
	line := strings.Join(cells, " & ")
	if start := strings.TrimSpace(line); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "*") {
		line = "{}" + line // It would be read as an option of the line break before it.
	}
	return line + ` \\` + "\n"
}

func escapeLaTeX(text string) string { return latexEscapes.Replace(printable(text)) }

// latexEscapes covers TeX's own characters, and the signs that pdfLaTeX cannot read as UTF-8.
var latexEscapes = func() *strings.Replacer {
	pairs := strings.Fields(`\ \textbackslash{}  { \{  } \}  $ \$  & \&  # \#  % \%  _ \_  ^ \^{}  ~ \~{}
		< $<$  > $>$  | $|$  " \texttt{"}  --- -{}-{}-  -- -{}-  – --  − $-$  ² $^2$  ³ $^3$`)
	const symbols = `× times  ∞ infty  ≤ leq  ≥ geq  ≈ approx  ≠ neq  ± pm  → rightarrow  ≺ prec  √ surd
		α alpha  β beta  γ gamma  δ delta  ε varepsilon  ϵ epsilon  ζ zeta  η eta  θ theta  ι iota  κ kappa  λ lambda  μ mu
		ν nu  ξ xi  π pi  ρ rho  σ sigma  τ tau  υ upsilon  φ varphi  ϕ phi  χ chi  ψ psi  ω omega
		Γ Gamma  Δ Delta  Θ Theta  Λ Lambda  Ξ Xi  Π Pi  Σ Sigma  Φ Phi  Ψ Psi  Ω Omega`
	for symbol := range slices.Chunk(strings.Fields(symbols), 2) {
		pairs = append(pairs, symbol[0], `$\`+symbol[1]+`$`)
	}
	return strings.NewReplacer(pairs...)
}()
