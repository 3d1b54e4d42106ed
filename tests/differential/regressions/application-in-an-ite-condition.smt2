; A function that is applied only in the condition of an ite gets a model that holds.
; expect: sat
(declare-sort U 0)
(declare-fun rank (U) Int)
(declare-const i0 Int)
(declare-const i1 Int)
(declare-const p1 Bool)
(declare-const u0 U)
(assert (= (ite p1 11 (- 1)) (ite (<= i1 (rank u0)) i0 i1)))
(check-sat)
