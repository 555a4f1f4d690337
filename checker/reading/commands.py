"""Commands of KaTeX, MathJax and the physics package that are more than a spelling of a common sign."""

import re


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


# Each of these stands for itself, so that it can never be taken for another.
RARE_RELATIONS = commands(
    "asymp bowtie Join smile frown smallsmile smallfrown sqsubset sqsupset sqsubseteq sqsupseteq ni owns "
    "notni vdash dashv vDash Vdash Vvdash nvdash nvDash nVdash nVDash models lnsim gnsim lnapprox gnapprox "
    "nprec nsucc npreceq nsucceq precsim succsim precapprox succapprox precnsim succnsim precnapprox "
    "succnapprox precneqq succneqq curlyeqprec curlyeqsucc nsim ncong nmid nshortmid nparallel "
    "nshortparallel lessapprox gtrapprox lessgtr gtrless lesseqgtr gtreqless lesseqqgtr gtreqqless doteqdot "
    "Doteq risingdotseq backsimeq eqsim eqcirc circeq bumpeq Bumpeq Subset Supset nsubseteq nsupseteq "
    "nsubseteqq nsupseteqq between pitchfork backepsilon origof imageof multimap"
)
RARE_OPERATORS = commands(
    "oplus ominus oslash uplus sqcap sqcup Cap Cup doublecap doublecup wr amalg lhd rhd unlhd unrhd lessdot "
    "gtrdot dotplus boxplus boxminus boxtimes boxdot circledast circledcirc circleddash divideontimes ltimes "
    "rtimes leftthreetimes rightthreetimes curlywedge curlyvee barwedge doublebarwedge veebar diamond "
    "bigcirc triangleleft triangleright minuso star circ"
)
RARE_LETTERS = commands("aleph beth gimel daleth hbar hslash eth wp mho digamma varpi Upsilon imath jmath")
# Known, but with no place in the grammar. A row that holds one is unread.
_UNREAD = commands(
    "not neg lnot pmod pod And coprod oint oiint oiiint smallint limsup liminf varlimsup varliminf injlim "
    "projlim varinjlim varprojlim plim angle measuredangle sphericalangle angl angln phase degree "
    "ddagger ddag Dagger flat natural complement backprime surd restriction brace brack genfrac above "
    "Lsh Rsh uarr uArr Uarr darr clubs hearts spades diamonds maltese pounds mathsterling yen sect copyright "
    "Finv Game diagup diagdown lmoustache rmoustache lq rq aa AA ae AE oe OE ss sout begin end def gdef edef "
    "xdef let futurelet global long noexpand expandafter newcommand renewcommand providecommand char verb "
    "message errmessage show includegraphics kern mkern hskip mskip tmspace TeX LaTeX KaTeX TextOrMath "
    "curl divergence laplacian fdv functionalderivative principalvalue Res unicode sideset"
)
# Whole families of such commands, and what sounds like a sign in a macro from elsewhere.
_SOUNDS_LIKE_SIGN = re.compile(
    r"(?i:arrow|harpoon|triangle|colon|implies)|suit$|corner$|equilibrium$|tofrom$|reflectbox$"
    r"|^\\(?:text|big|circled|over|under|sum|prod|frac|int.?$)|eq(?:q|ual|uals)?$|^\\eq|^\\def|def$|approx|sim$"
)


def is_unread(command: str) -> bool:
    return command in _UNREAD or bool(_SOUNDS_LIKE_SIGN.search(command))


def _alike(names: str, *bodies: str) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(commands(names), bodies)


# Macros of common packages and preambles, for a file that uses one and does not define it. Each has a body
# for each number of arguments, the fewest first. #0 is an optional argument in [ ].
USUAL_MACROS = {
    **_alike("norm Norm", r"\|#1\|"),
    **_alike("abs absolutevalue vqty card", "|#1|"),
    **_alike("set Set Bqty", r"\{#1\}"),
    **_alike("qty quantity", "", r"\{#1\}"),
    **_alike("pqty paren parens", "(#1)"),
    **_alike("bqty rbr sbr cbr bracket brackets", "[#1]"),
    **_alike("br", r"\mathbf{r}", "(#1)"),
    **_alike("indicator", r"\mathbb{1}", r"\mathbb{1}\{#1\}"),
    **_alike("vzero bzero", "0"),
    **_alike("vone bone ones", r"\mathbf{1}"),
    **_alike("dv derivative deriv odv", r"\frac{d^{#0}}{d #1^{#0}}", r"\frac{d^{#0} #1}{d #2^{#0}}"),
    **_alike(
        "pdv partialderivative pderivative pderiv pder",
        r"\frac{\partial^{#0}}{\partial #1^{#0}}",
        r"\frac{\partial^{#0} #1}{\partial #2^{#0}}",
        r"\frac{\partial^2 #1}{\partial #2 \partial #3}",
    ),
    **_alike("pd", r"\partial", r"\partial #1", r"\frac{\partial #1}{\partial #2}"),
    **_alike("eval evaluated", "(#1)|"),
    **_alike("order", "O(#1)"),
    **_alike("flatfrac", "(#1)/(#2)"),
    **_alike("vu vectorunit", r"\mathbf{u}", r"\hat{\mathbf{#1}}"),
    **_alike("expval ev expectationvalue", r"\langle #1\rangle", r"\langle #2|#1|#2\rangle"),
    **_alike("braket Braket inner ip innerproduct", r"\langle #1\rangle", r"\langle #1,#2\rangle"),
    **_alike("bra Bra", r"\langle #1|"),
    **_alike("ket Ket", r"|#1\rangle"),
    **_alike("comm commutator", "[#1,#2]"),
    **_alike("pmqty bmqty Pmqty spmqty sbmqty pmat bmat pmatrix matrix", r"\begin{pmatrix}#1\end{pmatrix}"),
    **_alike("vmqty mdet smdet", r"\begin{vmatrix}#1\end{vmatrix}"),
    **_alike("cases", r"\begin{cases}#1\end{cases}"),
    **_alike("qq qqtext", r"\quad\text{#1}\quad"),
    **_alike("qc qcomma", r",\quad"),
    **{
        rf"\q{word}": (rf"\quad\text{{{word}}}\quad",)
        for word in ("if", "then", "else", "otherwise", "given", "using", "since", "let", "for", "and", "or")
    },
    **_alike("KL kl DKL Dkl", r"\mathrm{KL}", r"\mathrm{KL}(#1)", r"\mathrm{KL}(#1\|#2)"),
    **_alike("inv", "^{-1}", "(#1)^{-1}"),
    **_alike("half", r"\frac{1}{2}"),
    **_alike("lfloor", r"\mathrm{floor}("),
    **_alike("lceil", r"\mathrm{ceil}("),
    **_alike("rfloor rceil", ")"),
    **_alike("iint", r"\int\int"),
    **_alike("iiint", r"\int\int\int"),
    **_alike("mp", r"-\pm"),
    **_alike("href raisebox scalebox htmlClass htmlId htmlStyle htmlData class cssId", "{#2}"),
    **_alike("fcolorbox resizebox", "{#3}"),
    **_alike("mathchoice", "{#4}"),
    **_alike("rule", r"\phantom{#0#1#2}"),
}
USUAL_MACROS |= {"∬": USUAL_MACROS[r"\iint"], "∭": USUAL_MACROS[r"\iiint"], "∓": USUAL_MACROS[r"\mp"]}
