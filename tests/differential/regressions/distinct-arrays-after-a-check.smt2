; An ite of arrays that is asserted after a check gets a model that holds.
; expect: sat
; expect: sat
(declare-const a0 (Array Int Int))
(declare-const a1 (Array Int Int))
(declare-const a2 (Array Int Int))
(declare-const i2 Int)
(declare-const p1 Bool)
(declare-const p2 Bool)
(assert (or false (= 4 (+ i2 (ite p2 17 2))) (distinct (store a0 0 20) a0 (ite p1 a0 a2))))
(check-sat)
(assert (distinct a0 a2 a1))
(assert (= (ite p1 a1 a0) a1))
(check-sat)
