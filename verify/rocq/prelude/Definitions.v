From Coq Require Export Reals List ClassicalEpsilon.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

(** * Formulas
    Rocq gives x/0 and ln 0 the value 0. Here x/0 has no value, and ln 0 is minus infinity.
    A comparison is true only if its sides have values, so every statement asserts that they do. *)

Inductive X := Val (x : R) | MinusInf | NoValue.
Coercion Val : R >-> X.
Definition when (condition : Prop) (a b : X) := if excluded_middle_informative condition then a else b.
Definition on1 (op : R -> X) a := match a with Val x => op x | _ => NoValue end.
Definition on2 (op : R -> R -> X) a b := on1 (fun x => on1 (op x) b) a.

Definition Add a b := match a, b with
  | Val x, Val z => Val (x + z) | NoValue, _ | _, NoValue => NoValue | _, _ => MinusInf end.
Definition Mul := on2 (fun x z => x * z).
Definition Pow a (k : Z) := on1 (fun x => when (x <> 0 \/ (0 <= k)%Z) (powerRZ x k) NoValue) a.
Definition rpow x p := if Rlt_dec 0 x then exp (p * ln x) else 0.
Definition Power := on2 (fun x p => when (0 < x \/ x = 0 /\ 0 < p) (rpow x p) NoValue).
Definition Ln := on1 (fun x => when (0 < x) (ln x) (when (x = 0) MinusInf NoValue)).
Definition Exp := on1 exp.
Definition Abs := on1 Rabs.
Definition Min := on2 Rmin.
Definition Max := on2 Rmax.

Definition Lt a b := match a, b with Val x, Val z => x < z | _, _ => False end.
Definition Le a b := match a, b with Val x, Val z => x <= z | MinusInf, Val _ => True | _, _ => False end.
Definition Eq a b := match a, b with Val x, Val z => x = z | _, _ => False end.
Definition Ne a b := match a, b with Val x, Val z => x <> z | _, _ => False end.

Declare Scope X_scope.
Delimit Scope X_scope with X.
Bind Scope X_scope with X.
Notation "a + b" := (Add a%X b%X) : X_scope.
Notation "a * b" := (Mul a%X b%X) : X_scope.
Notation "- a" := (Mul (Val (-1)) a%X) : X_scope.
Notation "a - b" := (Add a%X (Mul (Val (-1)) b%X)) : X_scope.
Notation "a / b" := (Mul a%X (Pow b%X (-1))) : X_scope.
Notation "a ^ k" := (Pow a%X k%Z) : X_scope.
Notation Sqrt a := (Power a%X (1 / 2)%X).
Notation "a < b" := (Lt a%X b%X) : X_scope.
Notation "a <= b" := (Le a%X b%X) : X_scope.
Notation "a == b" := (Eq a%X b%X) (at level 70) : X_scope.
Notation "a != b" := (Ne a%X b%X) (at level 70) : X_scope.

(** An integral is the increase of a continuous antiderivative, which may have finitely many corners.
    So it may be improper, as it is for Robbins' prior at 0. *)
Definition is_integral (g : X -> X) (a b area : R) := exists (G : R -> R) (corners : list R),
  (forall x, continuous G x) /\ area = G b - G a /\
  forall x, Rmin a b < x < Rmax a b -> ~ In x corners -> exists d : R, g x = d /\ is_derive G x d.
Definition the (P : R -> Prop) : R := epsilon (inhabits 0) P.
Definition integral g := on2 (fun a b => when (ex (is_integral g a b)) (the (is_integral g a b)) NoValue).

(** The limit of F(t), as t grows. *)
Definition tends (F : X -> X) (l : R) :=
  forall eps, 0 < eps -> exists T, forall t, T < t -> exists x : R, F t = x /\ Rabs (x - l) < eps.
Definition diverges (F : X -> X) := forall M, exists T, forall t, T < t -> exists x : R, F t = x /\ M < x.

(** * The game
    A mean in (0, 1), and a path of observations in [0, 1]. Throughout, y is an observation less m0. *)

Class Game := { m0 : R; path : list R; mean_inside : 0 < m0 < 1; bounded : forall x, In x path -> 0 <= x <= 1 }.

Section Game.
Context {game : Game}.
Definition centred := map (fun x => x - m0) path.
Definition observed y := y = 0 \/ In y centred.
Definition total (F : R -> X) := fold_right (fun y sum => Add (F y) sum) 0 centred.
Definition f (bet : X) := total (fun y => Ln (1 - bet * y)).
Definition solvent (bet : X) := forall y, observed y -> (0 < 1 - bet * y)%X.
Definition is_best (lo hi bet : X) :=
  (lo <= bet /\ bet <= hi /\ (forall other : R, lo <= other -> other <= hi -> f other <= f bet) /\
  (total (fun y => y ^ 2) == 0 -> bet == 0))%X.
Definition best lo hi : X := the (is_best lo hi).
End Game.
