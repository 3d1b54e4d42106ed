; Two stores leave one of three colours alone. Z3 5.1 answers sat until each colour is read.
; expect: unsat
(declare-datatype Color ((red) (green) (blue)))
(declare-const b0 (Array Color Bool))
(declare-const c0 Color)
(declare-const c1 Color)
(declare-const p1 Bool)
(declare-const p2 Bool)
(assert (= ((as const (Array Color Bool)) false) (store b0 c1 p2)))
(assert (= ((as const (Array Color Bool)) true) (store b0 c0 p1)))
(check-sat)
