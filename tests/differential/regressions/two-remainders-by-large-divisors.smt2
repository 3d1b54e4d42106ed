; Bounds that creep by a step after each branch do not keep the search from ending.
; expect: sat
; timeout-huge-2097727: (:reason-unknown "timeout")
(declare-const i0 Int)
(declare-const i2 Int)
(declare-const k0_0 Bool)
(assert (= k0_0 (>= (mod i0 1000000000) i2)))
(declare-const k0_1 Bool)
(assert (= k0_1 (not (<= (mod i0 4294967298) i0))))
(check-sat-assuming (k0_0 k0_1))
