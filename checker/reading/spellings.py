"""The ways in which people spell each sign. A new spelling is a new entry here."""


def _each(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split()}


RELATIONS = _each(
    {
        "=": r"= == ＝ \eq \xlongequal",
        "≠": r"≠ != \ne \neq \not=",
        "<": r"< ＜ \lt &lt;",
        ">": r"> ＞ \gt &gt;",
        "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq",
        "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq",
        "≈": r"≈ ~= ≃ \approx \simeq \approxeq \thickapprox \cong",
        ":=": r":= ≜ ≔ \coloneqq \triangleq \doteq \defeq \coloneq",
        "=:": r"=: \eqqcolon",
        "≡": r"≡ \equiv",
        "←": r"← <- += -= \leftarrow \gets \longleftarrow \Leftarrow",
        "∈": r"∈ \in",
        "∉": r"∉ \notin",
        "⊂": r"⊂ ⊆ \subset \subseteq \sube",
        "∼": r"∼ \sim",
        "∝": r"∝ \propto",
        "≻": r"≻ \succ",
        "⪰": r"⪰ ≽ \succeq \succcurlyeq",
        "≺": r"≺ \prec",
        "⪯": r"⪯ \preceq",
        "≪": r"≪ \ll",
        "≫": r"≫ \gg",
    }
)
ARROWS = _each(
    {
        "⇒": r"⇒ ⟹ ⇔ ⟺ ∴ => ==> <=> \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow \therefore"
        r" \Longleftrightarrow \rightleftharpoons \leftrightarrow \rArr \Rarr",
        "→": r"→ -> \to \rightarrow \longrightarrow \mapsto \xrightarrow",
    }
)
SIGNS = _each(
    {
        "+": "+ ＋",
        "-": "- − – － —",
        "±": r"± ∓ \pm \mp",
        "·": r"· ⋅ ∙ • @ \cdot \bullet \centerdot \cdotp",
        "×": r"× \times",
        "*": r"* ∗ \* \ast \star",
        "⊙": r"⊙ ∘ .* \odot \circ",
        "⊗": r"⊗ \otimes",
        "/": r"/ ÷ \div",
        "^": "^ **",
        "_": r"_ \_",
        "'": r"' ′ ’ \prime",
        "#": r"# \# \sharp ♯",
        "!": "!",
        "%": r"\%",
        "|": r"| ｜ ∣ \mid \vert \lvert \rvert",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel",
        ",": ", ， 、",
        ";": "; ；",
        ":": r": ： \colon",
        ".": ". 。 ．",
        "…": r"… ⋯ ... \dots \ldots \cdots \dotsc \dotsb \vdots \ddots",
        "∂": r"∂ \partial \part",
        "∇": r"∇ \nabla \triangledown \bigtriangledown",
        "⊤": r"⊤ \top \intercal",
        "frac": r"\frac \dfrac \tfrac \cfrac",
        "over": r"\over",
        "binom": r"\binom \dbinom \tbinom",
        "∫": r"∫ \int \iint",
        "&": "& &amp;",
        "gap": r"\quad \qquad",
        "row": r"\\ \cr \newline",
    }
)
OPENING = _each({"(": "( （", "[": r"[ \lbrack 【", "{": "{", "⦃": r"\{ \lbrace", "⟨": r"⟨ \langle"})
CLOSING = _each({"(": ") ）", "[": r"] \rbrack 】", "{": "}", "⦃": r"\} \rbrace", "⟨": r"⟩ \rangle"})
BIG = _each(
    {
        "sum": r"∑ Σ \sum sum",
        "prod": r"∏ Π \prod prod",
        "max": r"\max max \sup",
        "min": r"\min min \inf",
        "argmax": r"\argmax argmax",
        "argmin": r"\argmin argmin",
        "lim": r"\lim lim",
    }
)
_PLAIN_FUNCTIONS = "exp log sin cos tan tanh sinh cosh arctan sqrt det diag arg"
FUNCTIONS = {spelling: name for name in _PLAIN_FUNCTIONS.split() for spelling in (name, "\\" + name)} | _each(
    {
        "log": r"ln \ln Log",
        "exp": "Exp",
        "lg": r"\lg log10",
        "log2": "log2",
        "sqrt": "√",
        "trace": r"tr Tr trace \tr \Tr",
        "abs": "abs",
        "sign": r"sign sgn \sgn",
        "diag": "Diag",
    }
)

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ "
    "pi π rho ρ sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ "
    "Phi Φ Psi Ψ Omega Ω ell ℓ infty ∞"
)
GREEK_WORDS = {word: "\\" + word for word in _GREEK.split()[::2]}
LETTERS = (
    {name: name for name in GREEK_WORDS.values()}
    | dict(zip(_GREEK.split()[1::2], GREEK_WORDS.values(), strict=True))
    | _each(
        {
            r"\epsilon": r"\varepsilon ϵ",
            r"\phi": r"\varphi ϕ",
            r"\theta": r"\vartheta",
            r"\mu": "µ",
            r"\Delta": r"\varDelta \triangle ∆",
            r"\Psi": r"\varPsi",
            r"\Sigma": r"\Sigma",
            r"\Pi": r"\Pi",
            r"\mathbb{R}": r"ℝ \R \Reals",
            "P": r"\Pr",
            "E": "𝔼",
            r"\mathbb{1}": "𝟙",
        }
    )
)
# Words that are one name wherever they stand, though typed without a backslash.
WORDS = _each(
    {
        r"\sigma": "sigmoid Sigmoid sigm expit logistic",
        "P": "Pr Prob",
        r"\mathrm{KL}": "KL",
        r"\mathrm{softmax}": "softmax Softmax",
    }
) | {word: rf"\mathrm{{{word}}}" for word in ("logit", "odds", "loss", "Loss", "cost", "Cost", "NLL", "Var", "Cov")}
PROSE_WORDS = {
    *("s.t.", "s.t", "i.e.", "if", "else", "otherwise", "where", "when", "and", "or", "for", "all", "with"),
    *("let", "Let", "so", "then", "since", "subject", "to", r"\forall", "∀", r"\exists", r"\because", "∵"),
    *(r"\land", r"\wedge", r"\checkmark", r"\square", r"\blacksquare", r"\qed", r"\Box"),
}

ACCENTS = _each(
    {
        "tilde": "\\tilde \\widetilde \u0303",
        "hat": "\\hat \\widehat \u0302",
        "bar": "\\bar \\overline \u0304 \u0305",
        "dot": r"\dot",
    }
)
SCRIPT_FONTS = _each({"mathcal": r"\mathcal \cal \mathscr", "mathbb": r"\mathbb \Bbb \mathds \mathbbm"})
BOLD_FONTS = {r"\mathbf", r"\boldsymbol", r"\bm", r"\vec", r"\pmb", r"\bf", r"\bold", r"\overrightarrow"}
TEXT_FONTS = {
    *(r"\text", r"\textrm", r"\textit", r"\textbf", r"\textsf", r"\texttt", r"\textnormal", r"\mbox", r"\hbox"),
    *(r"\mathrm", r"\operatorname", r"\mathit", r"\mathsf", r"\mathtt", r"\intertext"),
}
DECORATIONS = {
    *(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")),
    *(r"\left", r"\right", r"\middle", r"\limits", r"\nolimits", r"\displaystyle", r"\textstyle", r"\rm", r"\it"),
    *(r"\scriptstyle", r"\nonumber", r"\notag", r"\mathop", r"\mathrel", r"\boxed", r"\underline", r"\cancel"),
    *(r"\,", r"\;", r"\:", r"\!", r"\>", "\\ ", "\\\n", "\\", "~", r"\enspace", r"\thinspace", r"\space", r"\hline"),
    *(r"\small", r"\large", r"\Large", r"\LARGE", r"\huge", r"\normalsize", r"\tiny", r"\mathclap", r"\substack"),
    *(r"\lefteqn", r"\hfill", r"\qedhere", r"\ensuremath", r"\sf", r"\red", r"\blue", r"\bcancel", "&nbsp;"),
}
DECORATIONS_WITH_ARGUMENT = {
    *(r"\tag", r"\label", r"\color", r"\textcolor", r"\colorbox", r"\hspace", r"\vspace", r"\eqno", r"\eqref"),
    *(r"\phantom", r"\hphantom", r"\vphantom", r"\footnote", r"\ref"),
}
RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿᵀᶻˣʸᵏᵗ", "0123456789+-()inTzxykt", strict=True))
LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘₓₜ", "0123456789+-=ijknmxt", strict=True))
