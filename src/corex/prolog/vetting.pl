/* Which goals a user's program may call: its own, the facts, and the pure predicates below.

   library(sandbox) alone is not enough. It lets a program print messages and throw errors, and
   formatting either can call any goal.
*/
:- module(corex_vetting, [vet/2]).
:- meta_predicate vet(+, 1).

% Own is true of the indicator of each predicate that the program defines or that is stated.
vet(Goal, Own) :-
    vet(Goal, 0, Own).

% The goal will get this many more arguments.
vet(Goal, _, _) :-
    \+ callable(Goal), !,
    throw(unvetted(variable)).
vet(Head>>Body, More, Own) :-
    (subsumes_term(_/_, Head) -> Head = _/Parameters ; Parameters = Head),
    is_list(Parameters), !,
    length(Parameters, Taken),
    Left is max(0, More - Taken),
    vet(Body, Left, Own).
vet(Closure, More, Own) :-
    Closure =.. [Name|Given],
    length(Added, More),
    append(Given, Added, Arguments),
    length(Arguments, Arity),
    (   (call(Own, Name/Arity) ; pure(Names), memberchk(Name/Arity, Names))
    ->  true
    ;   functor(Form, Name, Arity), calling(Forms), memberchk(Form, Forms)
    ->  Form =.. [_|Kinds], maplist(vet_argument(Own), Kinds, Arguments)
    ;   throw(unvetted(Name/Arity))
    ).

vet_argument(_, ?, _) :- !.
vet_argument(Own, ^, Goal) :- !,
    (subsumes_term(_^_, Goal) -> Goal = _^Inner, vet_argument(Own, ^, Inner) ; vet(Goal, 0, Own)).
vet_argument(Own, More, Goal) :-
    vet(Goal, More, Own).

% As meta_predicate/1 would declare them.
calling([
    (0, 0), (0 ; 0), (0 -> 0), (0 *-> 0), \+ 0, not(0), once(0), ignore(0), forall(0, 0),
    call(0), call(1, ?), call(2, ?, ?), call(3, ?, ?, ?), call(4, ?, ?, ?, ?),
    findall(?, 0, ?), findall(?, 0, ?, ?), bagof(?, ^, ?), setof(?, ^, ?),
    aggregate(?, ^, ?), aggregate_all(?, 0, ?), aggregate_all(?, ?, 0, ?),
    maplist(1, ?), maplist(2, ?, ?), maplist(3, ?, ?, ?), foldl(3, ?, ?, ?), foldl(4, ?, ?, ?, ?),
    include(1, ?, ?), exclude(1, ?, ?), partition(1, ?, ?, ?), predsort(3, ?, ?)
]).

pure([!/0, true/0, fail/0, false/0, repeat/0]).
pure([(=)/2, (\=)/2, (==)/2, (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, compare/3, dif/2]).
pure([(is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2, between/3, plus/3, succ/2]).
pure([var/1, nonvar/1, ground/1, atom/1, atomic/1, compound/1, number/1, integer/1, float/1]).
pure([functor/3, arg/3, (=..)/2, copy_term/2]).
pure([atom_chars/2, atom_codes/2, atom_concat/3, atom_length/2, atom_number/2, atom_string/2,
      atomic_list_concat/2, atomic_list_concat/3, sub_atom/5]).
pure([append/2, append/3, delete/3, flatten/2, intersection/3, is_list/1, keysort/2, last/2,
      length/2, list_to_set/2, max_list/2, max_member/2, member/2, memberchk/2, min_list/2,
      min_member/2, msort/2, nextto/3, nth0/3, nth1/3, numlist/3, pairs_keys/2,
      pairs_keys_values/3, pairs_values/2, permutation/2, reverse/2, select/3, sort/2, sort/4,
      subset/2, subtract/3, sum_list/2, union/3]).
