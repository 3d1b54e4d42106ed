; Trees that must differ are not grown in step for ever.
; expect: sat
(declare-datatype Color ((red) (green) (blue)))
(declare-datatypes ((Tree 0) (Wood 0))
  (((leaf (tint Color)) (node (kids Wood))) ((bare) (grove (oak Tree) (more Wood)))))
(declare-const t1 Tree)
(declare-const w0 Wood)
(declare-const w1 Wood)
(assert (or false (= w1 w0) (distinct bare (grove t1 w1) w0)))
(check-sat)
