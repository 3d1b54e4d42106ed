; Doubling a byte gives no odd number.
(declare-const x Int)
(declare-const y Int)
(declare-const z Int)
(assert (and (<= 0 x 255) (<= 0 y 255) (<= 0 z 255)))
(assert (or (= y (* 2 x)) (= y (- (* 2 x) 256))))
(assert (or (= z (* 2 y)) (= z (- (* 2 y) 256))))
(assert (= (+ y z) 77))
(check-sat)
