; Integer reasoning ends on a remainder by 2^64 among disequalities.
; expect: sat
(declare-const i0 Int)
(declare-const i1 Int)
(declare-const i2 Int)
(declare-const r1 Real)
(assert (distinct (- 1000000002) (+ i0 (* (- 9) i0) (* (- 18446744073709551614) i2)) (ite (>= r1 18446744073709551616.0) (- 1) (* (- 9) i0))))
(assert (>= (div i1 (- 1)) (ite (>= r1 18446744073709551616.0) 0 (* (- 9) i0))))
(assert (= i1 (mod i0 (- 18446744073709551616))))
(check-sat)
