from written_marks import mark_of


def test_a_dropped_argument_is_mended_whichever_lagrangian_the_student_chose():
    text = (
        r"$$L(P,w) = -H(P) + \sum_x \tilde P(x) w_0(x)\left(1-\sum_y P(y|x)\right)"
        r" + \sum_i w_i\sum_{x,y}\left(\tilde P(x,y) f_i(x) - \tilde P(x)P(y|x)f_i(x,y)\right)$$"
    )
    (step,) = mark_of("4a", text).steps
    assert (step.verdict, step.fix) == ("wrong", "f_i(x,y)")
