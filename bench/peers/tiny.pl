% The workloads of ../tiny.c in GNU Prolog's finite domains, with the same output. It has only
% 28-bit integers, so its reals and strings are integers here, and holes-real is holes-int.

constant(Quarter, C) :- Low is Quarter * 1250 + 1, High is Low + 1249, random(Low, High, C).

right(min, X, Low, _) :- X =:= Low.
right(max, X, _, High) :- X =:= High.
right(random, X, Low, High) :- Low =< X, X =< High.

round('holes-int', Mode) :-
    constant(0, A), constant(1, B), constant(2, C), constant(3, D),
    fd_domain(X, 0, 5000),
    (A #< X #/\ X #< B) #\/ (C #< X #/\ X #< D),
    fd_labeling(X, [value_method(Mode)]), !,
    right(Mode, X, A + 1, D - 1),
    ( X < B ; X > C ), !.
round('holes-real', Mode) :- round('holes-int', Mode).
round(sum, Mode) :-
    constant(3, C),
    X + Y #= C,
    fd_labeling([X, Y], [value_method(Mode)]), !,
    right(Mode, X, 0, C), X + Y =:= C.
round(mixed, Mode) :-
    constant(1, C1), constant(3, C2), M = 268435455,
    0 #< I, I #< M, C1 #< J, J #=< M,
    0 #< P, P #< M, C2 #< Q, Q #=< M,
    S #= 1,
    fd_labeling([I, J, P, Q, S], [value_method(Mode)]), !,
    right(Mode, I, 1, M - 1), right(Mode, J, C1 + 1, M),
    right(Mode, P, 1, M - 1), right(Mode, Q, C2 + 1, M), S =:= 1.
round(budget, Mode) :-
    constant(3, C),
    X + Y #=< C,
    fd_labeling([X, Y], [value_method(Mode)]), !,
    right(Mode, X, 0, C), right(Mode, Y, 0, C - X).
round(ordered, Mode) :-
    constant(3, C),
    X + Y #=< C, X #< Y,
    fd_labeling([X, Y], [value_method(Mode)]), !,
    right(Mode, X, 0, (C - 1) // 2), right(Mode, Y, X + 1, C - X).
round(trace, Mode) :-
    constant(2, C),
    steps(10, 0, C, Variables),
    fd_labeling(Variables, [value_method(Mode)]), !,
    Variables = [First | _], right(Mode, First, 1, 500).

steps(0, Balance, Balance, []) :- !.
steps(Count, Balance, Last, [Deposit, Next | Rest]) :-
    fd_domain(Deposit, 1, 500), Next #= Balance + Deposit,
    Fewer is Count - 1, steps(Fewer, Next, Last, Rest).

batch(Workload, Mode, Rounds, Milliseconds) :-
    cpu_time(Start),
    (   between(1, Rounds, _), \+ round(Workload, Mode)
    ->  format(user_error, "wrong result: ~a ~a~n", [Workload, Mode]), halt(1)
    ;   true
    ),
    cpu_time(End),
    Milliseconds is End - Start.

enough_rounds(Workload, Mode, Least, Tried, Rounds) :-
    batch(Workload, Mode, Tried, Milliseconds),
    (   Milliseconds >= Least
    ->  Rounds = Tried
    ;   More is 2 * Tried, enough_rounds(Workload, Mode, Least, More, Rounds)
    ).

report(Workload, Mode, Least) :-
    enough_rounds(Workload, Mode, Least, 1, Rounds),
    findall(T, (between(1, 5, _), batch(Workload, Mode, Rounds, T)), Times),
    msort(Times, [_, _, Median, _, _]),
    Microseconds is 1000.0 * Median / Rounds,
    format("~a ~a ~4f~n", [Workload, Mode, Microseconds]).

main :-
    argument_value(1, Atom), number_atom(Seconds, Atom), Least is 1000 * Seconds,
    fd_set_vector_max(5000),
    forall(( member(Workload, ['holes-int', 'holes-real', sum, mixed, budget, ordered, trace]),
             member(Mode, [min, max, random]) ),
           report(Workload, Mode, Least)),
    halt.

:- initialization(main).
