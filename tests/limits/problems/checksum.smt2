; For local search on bits.
(declare-const a (_ BitVec 16))
(declare-const b (_ BitVec 16))
(define-fun mix ((x (_ BitVec 16))) (_ BitVec 16) (bvxor x (bvlshr x #x0003) (bvshl x #x0005)))
(assert (= (mix (mix (bvmul a b))) #xbeef))
(assert (and (bvult #x0100 a) (bvult a (bvand b #x7ff3))))
(check-sat)
