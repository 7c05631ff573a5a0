/* Runs the task of task.pl on program.pl and images.pl.

   The program is read as data, and each clause is vetted. It is never consulted, since that would
   run its directives. It cannot print. A line of the answer starts with "> ", and a refusal with "! ".
*/
:- module(corex_driver, []).
:- use_module(library(sandbox)).
:- use_module(vetting).
:- dynamic defined/1, exported/1, tabled/1, kept/1, stated/1.

main :-
    set_prolog_flag(stack_limit, 500_000_000),
    set_stream(user_output, encoding(utf8)),
    read_file_to_terms('task.pl', [Task], []),
    catch(run(Task), Error, report(Error)),
    writeln(done),
    flush_output.

run(read(Stated, Reserved)) :-
    load_program(Stated, Reserved),
    findall(Predicate, offered(Predicate), Offered),
    each_image(derive(Offered, _, true)),
    forall(member(Name/Arity, Offered), say("~a ~d", [Name, Arity])),
    forall(tabled(Predicate), say(":- table ~q.", [Predicate])),
    forall((defined(Predicate), \+ (kept(Clause), defines(Clause, Predicate))),
           say(":- dynamic ~q.", [Predicate])),
    forall((defined(Predicate), kept(Clause), defines(Clause, Predicate)), say_clause(Clause)).
run(derive(Stated, Predicates)) :-
    load_program(Stated, []),
    forall(member(Predicate, Predicates), must_be_defined(Predicate)),
    each_image((say("image", []), derive(Predicates, Found, say("~d ~d ~d", Found)))).
run(prove(Stated, Head)) :-
    load_program(Stated, []),
    each_image(prove(Head)).

say(Format, Arguments) :-
    format("> ~@~n", [format(Format, Arguments)]).

say_clause(Clause) :-
    term_variables(Clause, Variables),
    term_singletons(Clause, Singletons),
    foldl(variable_name(Singletons), Variables, Names, 0, _),
    Options = [quoted(true), variable_names(Names), spacing(next_argument), fullstop(true)],
    say("~W", [Clause, Options]).

variable_name(Singletons, Variable, Name = Variable, Number, Next) :-
    (   member(Single, Singletons), Single == Variable
    ->  Name = '_', Next = Number
    ;   format(atom(Name), "~W", ['$VAR'(Number), [numbervars(true)]]), Next is Number + 1
    ).

refuse(Format, Arguments) :-
    throw(refusal(Format, Arguments)).

report(Error) :-
    (   Error = refusal(Format, Arguments)
    ->  format(string(Text), Format, Arguments)
    ;   error_text(Error, Text)
    ),
    normalize_space(string(Line), Text),
    format("! ~s~n", [Line]).

error_text(error(resource_error(_), _), "It ran out of memory, perhaps in an endless recursion.") :- !.
error_text(error(syntax_error(What), Place), Text) :-
    arg(2, Place, Line), !,
    format(string(Text), "Line ~w has a syntax error (~w).", [Line, What]).
error_text(unvetted(variable), "It calls a goal that is a variable.") :- !.
error_text(unvetted(Name/Arity), Text) :- !,
    functor(Goal, Name, Arity),
    (   predicate_property(domain:Goal, visible)
    ->  Why = "is not allowed in the sandbox"
    ;   Why = "neither it nor the run's facts define"
    ),
    format(string(Text), "It calls ~q, which ~s.", [Name/Arity, Why]).
error_text(Error, Text) :-
    (Error = error(Formal, _) -> true ; Formal = Error),
    format(string(Text), "Prolog raised ~W.", [Formal, [quoted(true), max_depth(6)]]).

indicator(_:Goal, Predicate) :- !, indicator(Goal, Predicate).
indicator(Goal, Name/Arity) :- functor(Goal, Name, Arity).

% Loading

load_program(Stated, Reserved) :-
    forall(member(Predicate, Stated), (assertz(stated(Predicate)), dynamic(domain:Predicate))),
    read_file_to_terms('program.pl', Terms, [encoding(utf8), syntax_errors(error)]),
    forall(member(Term, Terms), take(Term, Reserved)),
    forall(exported(Predicate), must_be_defined(Predicate)),
    forall(kept((_ :- Body)), vet(Body, own)),
    forall((defined(Name/Arity), functor(Head, Name, Arity)), safe_goal(domain:Head)),
    forall(tabled(Predicate), (must_be_defined(Predicate), table(domain:Predicate))).

take(Term, Reserved) :-
    (   subsumes_term((:- _), Term)
    ->  Term = (:- Directive),
        (   nonvar(Directive), directive(Directive, Reserved)
        ->  true
        ;   refuse("The directive ~q is not allowed.", [Directive])
        )
    ;   (   defines(Term, Predicate)
        ->  define(Predicate, Reserved)
        ;   refuse("~q is no clause.", [Term])
        ),
        (   stated(Predicate)
        ->  refuse("It defines ~q, which CoReX states. Rename it.", [Predicate])
        ;   assertz(domain:Term), assertz(kept(Term))
        )
    ).

defines(Clause, Name/Arity) :-
    (   subsumes_term((_ :- _), Clause)
    ->  Clause = (Head :- _)
    ;   Head = Clause
    ),
    callable(Head),
    functor(Head, Name, Arity).

own(Predicate) :-
    (stated(Predicate) ; defined(Predicate)), !.

define(Predicate, _) :-
    own(Predicate), !.
define(Name/Arity, Reserved) :-
    (   (memberchk(Name, Reserved) ; hook(Name) ; \+ plain(Name)
        ; current_predicate(system:Name/Arity))
    ->  refuse("It may not define ~q. Give it a plain name of its own.", [Name/Arity])
    ;   dynamic(domain:Name/Arity), assertz(defined(Name/Arity))
    ).

% Prolog gives these a meaning of its own.
hook(Name) :-
    memberchk(Name, [call, goal_expansion, term_expansion, attr_unify_hook, attribute_goals,
                     attr_portray_hook, project_attributes, portray]).

plain(Name) :-
    atom_codes(Name, [First|Others]),
    between(0'a, 0'z, First),
    forall(member(Code, Others), (Code < 128, code_type(Code, csym))).

directive(module(_, Exports), _) :-
    is_list(Exports),
    each_predicate(Exports, Predicate, assertz(exported(Predicate))).
directive(table(List), _) :-
    each_predicate(List, Predicate, assertz(tabled(Predicate))).
directive(dynamic(List), Reserved) :-
    each_predicate(List, Predicate, define(Predicate, Reserved)).
directive(discontiguous(_), _).
directive(multifile(_), _).
directive(encoding(utf8), _).
directive(use_module(library(Name)), _) :-  % these load by themselves
    atom(Name),
    memberchk(Name, [aggregate, apply, dif, lists, pairs, yall]).

each_predicate(Given, Name/Arity, Action) :-
    ground(Given),
    (is_list(Given) -> List = Given ; comma_list(Given, List)),
    forall(member(Item, List), (Item = Name/Arity, atom(Name), integer(Arity), Action)).

must_be_defined(Predicate) :-
    (   defined(Predicate)
    ->  true
    ;   refuse("It names ~q, but has no clause for it.", [Predicate])
    ).

helper(Predicate) :-
    exported(_), \+ exported(Predicate).

offered(Name/Arity) :-
    defined(Name/Arity),
    \+ helper(Name/Arity),
    (   between(1, 3, Arity)
    ->  true
    ;   exported(_), refuse("~q does not take an image and up to two concepts.", [Name/Arity])
    ).

% Images

each_image(Goal) :-
    setup_call_cleanup(open('images.pl', read, In), images(In, Goal), close(In)).

images(In, Goal) :-
    read(In, First),
    (   First == end_of_file
    ->  true
    ;   \+ \+ snapshot((load_facts(First, In), Goal)),
        abolish_all_tables,
        images(In, Goal)
    ).

load_facts(end_of_image, _) :- !.
load_facts(Fact, In) :-
    assertz(domain:Fact),
    read(In, Next),
    load_facts(Next, In).

% Found is the numbers of a predicate and of its two concepts.
derive(Predicates, [Number|Places], Action) :-
    domain:image(Image), !,
    findall(Concept, domain:has_a(Image, Concept), Concepts),
    forall(( nth0(Number, Predicates, Name/Arity),
             arguments(Arity, Concepts, Arguments, Places),
             Goal =.. [Name, Image|Arguments],
             catch(once(domain:Goal), Error, failed(Name/Arity, Error)) ),
           Action).

arguments(1, _, [], [-1, -1]).
arguments(2, Concepts, [A], [Place, Place]) :-
    nth0(Place, Concepts, A).
arguments(3, Concepts, [A, B], [First, Second]) :-
    nth0(First, Concepts, A), nth0(Second, Concepts, B), First \== Second.

failed(Predicate, Error) :-
    error_text(Error, Text),
    refuse("~q failed on an image: ~s If it is a helper, list the others in \c
            `:- module(domain, [NAME/ARITY, ...]).`", [Predicate, Text]).

% Proofs

prove(Head) :-
    domain:image(Image), !,
    (domain:is_class(Image, _) -> say("proved", []) ; say("unproved", [])),
    arg(1, Head, Image),
    forall(clause(domain:Head, Body), show_rule(Head, Body)).

show_rule(Head, Body) :-
    (domain:Body -> Holds = true ; Holds = false),
    say_step(0, Holds, Head),
    show_goals(Body, [Head]).

% After a goal that fails it goes on, so that all that is missing shows.
show_goals((First, Others), Above) :- !,
    show_goals(First, Above),
    show_goals(Others, Above).
show_goals(Goal, _) :-
    memberchk(Goal, [true, !]), !.
show_goals(at_least(Image, Count, Conditions), Above) :- !,
    length(Above, Depth),
    (domain:at_least(Image, Count, Conditions) -> Holds = true ; Holds = false),
    say_step(Depth, Holds, at_least(Image, Count, '...')),
    Inner is Depth + 1,
    forall(member(Condition, Conditions),
           (   (domain:meets(Image, Condition) -> Met = true ; Met = false),
               say_step(Inner, Met, meets(Image, Condition))
           )).
show_goals(Goal, Above) :-
    length(Above, Depth),
    (   \+ (Depth = 1, names_absent(Goal)), domain:Goal
    ->  say_step(Depth, true, Goal), show_grounds(Goal, Above)
    ;   say_step(Depth, false, Goal)
    ).

% A rule never calls a predicate on a concept that the image lacks.
names_absent(Goal) :-
    arg(_, Goal, Concept),
    subsumes_term(concept(_, _), Concept),
    \+ domain:has_a(_, Concept).

% A clause that leads back to a goal above would prove nothing.
show_grounds(Goal, Above) :-
    indicator(Goal, Predicate),
    length(Above, Depth),
    (   defined(Predicate), Depth < 8,
        clause(domain:Goal, Body), domain:Body,
        \+ (comma_list(Body, Goals), member(Inner, Goals), member(Outer, [Goal|Above]), Inner =@= Outer)
    ->  show_goals(Body, [Goal|Above])
    ;   true
    ).

say_step(Depth, Holds, Goal) :-
    \+ \+ ( term_variables(Goal, Variables),
            maplist(=('$VAR'('_')), Variables),
            say("~d ~w ~W", [Depth, Holds, Goal,
                [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]) ).
