(declare-const x Int)
Ñ›šœ-const y Int)
(check-sat)
