% Rules learned by CoReX. They run on facts such as
%   image(i1).
%   has_a(i1, concept(c30, pos)).
%   above_of(i1, concept(c30, pos), concept(c7, neg)).
:- dynamic is_class/2, image/1, has_a/2, above_of/3.

is_class(A, 'over') :-
    image(A),
    above_of(A, concept(c0, _), concept(c2, _)).
