(** Integrals, priors and mixtures. *)
From Coquelicot Require Import Coquelicot.
Require Export Limits.
Set Implicit Arguments. Unset Strict Implicit.

Lemma areas_le (G H : R -> R) l a b : a <= b -> (forall x, continuous G x) -> (forall x, continuous H x) ->
  (forall x, a < x < b -> ~ In x l -> exists d e, is_derive G x d /\ is_derive H x e /\ d <= e) -> G b - G a <= H b - H a.
Proof.
  intros L CG CH D; enough (rising false (H b - G b - (H a - G a))) by (simpl in *; lra).
  apply (@rises _ (fun x => H x - G x) l); [simpl; lra | intros; now apply @continuous_minus |].
  intros x I N; destruct (D x I N) as (d & e & ? & ? & ?); exists (e - d); split; [now apply @is_derive_minus | simpl; lra].
Qed.
Lemma val_integral g a b area : is_integral g a b area -> integral g a b = Val area.
Proof.
  intros I; unfold integral; simpl; rewrite when_true by eauto; f_equal.
  enough (U : forall u v, is_integral g a b u -> is_integral g a b v -> if Rle_dec a b then u <= v else v <= u).
  { pose proof (epsilon_spec (inhabits 0) _ (ex_intro _ _ I)) as J.
    change (is_integral g a b (the (is_integral g a b))) in J; generalize (U _ _ I J) (U _ _ J I); destruct Rle_dec; lra. }
  intros u v (G & l & CG & -> & DG) (H & m & CH & -> & DH); unfold Rmin, Rmax in *.
  destruct Rle_dec; [| enough (G a - G b <= H a - H b) by lra]; apply (@areas_le G H (l ++ m)); auto; try lra;
    intros x J N; rewrite in_app_iff in N; destruct (DG x) as (d & E & ?), (DH x) as (e & E' & ?); auto;
    rewrite E in E'; injections; exists d, e; intuition lra.
Qed.

(** * Integrating an inequality. [primitive F a b I] says that I, should it have a value, is the integral of F. *)

Definition slope_of (G : R -> R) x a := match a with Val d => is_derive G x d | MinusInf => False | NoValue => True end.
Definition primitive (F : X -> X) (s e I : X) := forall a b i, s = Val a -> e = Val b -> I = Val i ->
  exists (G : R -> R) l, (forall x, continuous G x) /\ i = G b - G a /\
    forall x, Rmin a b < x < Rmax a b -> ~ In x l -> slope_of G x (F x).

Lemma integrate F G s e I J : primitive F s e I -> primitive G s e J -> real s -> Le s e ->
  (forall t, real t -> s < t -> t < e -> t != 0 -> F t <= G t)%X -> ~ Lt J I.
Proof.
  intros P Q S L H; rewrite S in *; destruct e as [b| |], I as [i| |], J as [j| |]; auto; simpl in L.
  destruct (P _ _ _ eq_refl eq_refl eq_refl) as (U & l & ? & -> & DU), (Q _ _ _ eq_refl eq_refl eq_refl) as (W & m & ? & -> & DW).
  rewrite Rmin_left, Rmax_right in * by auto; apply Rle_not_lt, (@areas_le U W (0 :: l ++ m)); auto.
  intros x B N; simpl in N; rewrite in_app_iff in N; specialize (DU x B ltac:(tauto)); specialize (DW x B ltac:(tauto)).
  specialize (H x eq_refl (proj1 B) (proj2 B) ltac:(simpl; auto)); destruct (F x), (G x); try easy; eauto.
Qed.
Lemma p_same F G s e I : primitive F s e I -> (forall t, G t = F t) -> primitive G s e I.
Proof. intros P E a b i A B C; destruct (P a b i A B C) as (U & l & ? & ? & ?); exists U, l; setoid_rewrite E; auto. Qed.
Lemma p_constant c s e : primitive (fun _ => c) s e (c * (e - s)).
Proof.
  intros a b i -> -> (k & ? & -> & [= <-] & ->)%mul_inv; exists (fun x => k * x), nil.
  assert (D : forall x, is_derive (fun x => k * x) x k) by (intros; auto_derive; auto; ring).
  split; [| split]; simpl; eauto using derive_continuous; ring.
Qed.
Lemma p_scale F s e I : primitive F s e I -> forall c, primitive (fun t => c * F t)%X s e (c * I).
Proof.
  intros P c a b i A B (k & j & -> & C & ->)%mul_inv; destruct (P a b j A B C) as (G & l & ? & -> & D).
  exists (fun x => k * G x), l; split; [| split]; [intros; now apply @continuous_scal_r | ring |].
  intros x J N; specialize (D x J N); destruct (F x); try easy; now apply is_derive_scal.
Qed.
Lemma p_integral g s e : primitive g s e (integral g s e).
Proof.
  intros a b i -> ->; unfold integral; simpl; cases; try easy; intros [= <-].
  destruct (epsilon_spec (inhabits 0) _ e) as (G & l & ? & ? & D); exists G, l; split; [| split]; auto.
  intros x J N; now destruct (D x J N) as (d & -> & ?).
Qed.
Lemma p_flat g c s e : primitive g s e (integral (fun t => g t * c) s e / c)%X.
Proof.
  intros a b i -> -> (j & ? & C & (k & -> & K & ->)%reciprocal_inv & ->)%mul_inv; revert C.
  unfold integral; simpl; cases; try easy; intros [= <-].
  destruct (epsilon_spec (inhabits 0) _ e : is_integral _ a b (the (is_integral _ a b))) as (G & l & ? & -> & D); exists (fun x => / k * G x), l.
  split; [| split]; [intros; now apply @continuous_scal_r | ring |]; intros x J N.
  destruct (D x J N) as (d & (w & ? & -> & [= <-] & ->)%mul_inv & ?).
  eapply derive_same; [apply is_derive_scal; eauto | now field].
Qed.
Lemma p_exp s e : primitive Exp s e (Exp e - Exp s).
Proof.
  intros a b i -> -> [= <-]; exists exp, nil; split; [| split]; [apply continuous_exp | ring | intros; apply is_derive_exp].
Qed.
Lemma p_power n s e : Le 0 n -> primitive (fun t => Power t n) s e ((Power e (n + 1) - Power s (n + 1)) / (n + 1)).
Proof.
  destruct n as [p| |]; try easy; intros P a b i -> ->; simpl in P; change (p + 1)%X with (Val (p + 1)).
  rewrite (@val_reciprocal _ (p + 1)) by (auto; lra); unfold Power at 1 2; simpl; cases; try easy; intros [= <-].
  exists (fun x => / (p + 1) * rpow x (p + 1)), nil; split; [| split]; [intros | ring |].
  - apply @continuous_scal_r, (@rpow_continuous (fun x => x) (fun _ => p + 1)); auto using continuous_id, continuous_const; lra.
  - intros t [L _] _; assert (0 < t) by (unfold Rmin in L; destruct Rle_dec; lra); unfold Power; simpl.
    cases; [| easy].
    eapply derive_same; [now apply is_derive_scal, rpow_derive | replace (p + 1 - 1) with p by ring; field; lra].
Qed.

(** * An affine change of variable *)

Definition affine (U D : X -> X) := forall s k x : R, D 0 = k -> U s = x -> forall t : R, U t = Val (x + k * (t - s)).
Lemma a_id : affine (fun t => t) (fun _ => 1). Proof. intros s k x [= <-] [= <-] t; f_equal; ring. Qed.
Ltac along t := invert; subst; repeat match goal with
  | A : affine ?U ?D, K : ?D _ = Val _, H : ?U _ = Val _ |- _ => rewrite (A _ _ _ K H t); clear A end.
Lemma a_add F D G E : affine F D -> affine G E -> affine (fun t => F t + G t)%X (fun t => D t + E t)%X.
Proof. intros A B s k x ? ? t; along t; apply (f_equal Val); ring. Qed.
Lemma a_add_left F D : affine F D -> forall c, affine (fun t => F t + c)%X D.
Proof. intros A c s k x ? ? t; along t; apply (f_equal Val); ring. Qed.
Lemma a_add_right F D : affine F D -> forall c, affine (fun t => c + F t)%X D.
Proof. intros A c s k x ? ? t; along t; apply (f_equal Val); ring. Qed.
Lemma a_mul_left F D : affine F D -> forall c, affine (fun t => F t * c)%X (fun t => D t * c)%X.
Proof. intros A c s k x ? ? t; along t; injections; subst; apply (f_equal Val); ring. Qed.
Lemma a_mul_right F D : affine F D -> forall c, affine (fun t => c * F t)%X (fun t => c * D t)%X.
Proof. intros A c s k x ? ? t; along t; injections; subst; apply (f_equal Val); ring. Qed.

Definition through (F g U : X -> X) := forall t u, U t = Val u -> F t = g u.
Lemma t_plain g U : through (fun t => g (U t)) g U. Proof. now intros t u ->. Qed.
Lemma t_power c E : through (fun t => Power c (E t)) Exp (fun t => E t * Ln c)%X.
Proof. intros t u H; apply val_power; now rewrite H. Qed.
Lemma t_mul F G U W : through F Exp U -> through G Exp W -> through (fun t => F t * G t)%X Exp (fun t => U t + W t)%X.
Proof. intros A B t u (x & z & ->%A & ->%B & ->)%add_inv; apply (f_equal Val); now rewrite exp_plus. Qed.

(** Adding 0 times U s gives the result a value only where U has one. *)
Lemma p_substitute F g U D s e I : through F g U -> affine U D -> primitive g (U s) (U e) I ->
  primitive F s e (when (D 0 == 0) (g (U s) * (e - s)) (I / D 0) + 0 * U s)%X.
Proof.
  intros T A P a b i -> -> (j & ? & J & (? & u & [= <-] & S & ->)%mul_inv & ->)%add_inv; replace (j + 0 * u) with j by ring.
  cases.
  - destruct (D 0) as [k| |] eqn:K; try easy; simpl in e; subst k; rewrite S in J.
    assert (E : forall t : R, F t = g u) by (intros; apply T; rewrite (A _ _ _ K S); f_equal; ring).
    destruct (@p_constant _ a b a b j eq_refl eq_refl J) as (G & l & ?); exists G, l; now setoid_rewrite E.
  - apply mul_inv in J as (v & ? & J & (k & K & ? & ->)%reciprocal_inv & ->); pose proof (A _ _ _ K S) as E.
    destruct (P _ _ _ S (E b) J) as (G & l & C & -> & DG).
    assert (L : forall x, is_derive (fun t => u + k * (t - a)) x k) by (intros; auto_derive; auto; ring).
    exists (fun t => / k * G (u + k * (t - a))), (map (fun c => a + (c - u) / k) l); split; [| split].
    + intros; apply @continuous_scal_r, (continuous_comp (fun t => u + k * (t - a))); eauto using derive_continuous.
    + replace (u + k * (a - a)) with u by ring; ring.
    + intros x B N; rewrite (T _ _ (E x)); assert (Z : slope_of G (u + k * (x - a)) (g (u + k * (x - a)))).
      { apply DG; [unfold Rmin, Rmax in *; repeat destruct Rle_dec; destruct (Rlt_dec 0 k); nra |].
        intros ?; apply N, in_map_iff; exists (u + k * (x - a)); split; auto; now field. }
      destruct (g _); try easy; eapply derive_same; [apply is_derive_scal, (is_derive_comp G); eauto |].
      unfold scal; simpl; unfold mult; simpl; now field.
Qed.

(** * Priors, and the existence of mixtures *)

Definition antiderivative (l u : R) (g : X -> X) (G : R -> R) :=
  (forall x, continuous G x) /\ forall x, l < x < u -> x <> 0 -> exists d : R, g x = d /\ 0 < d /\ is_derive G x d.
Definition weight lo hi g := exists l u G, lo = Val l /\ hi = Val u /\ antiderivative l u g G.

Lemma val_area l u g G x z : antiderivative l u g G -> l <= x <= u -> l <= z <= u -> integral g x z = Val (G z - G x).
Proof.
  intros [C D] ? ?; apply val_integral; exists G, (0 :: nil); split; [| split]; auto; intros t B N.
  destruct (D t) as (d & ? & ? & ?); eauto; [unfold Rmin, Rmax in B; destruct Rle_dec; lra | simpl in N; auto].
Qed.
Lemma area lo hi g a b x z s : weight lo hi g -> a = Val x -> b = Val z -> (lo <= a /\ b <= hi)%X ->
  has WEAK (z - x) -> has s (z - x) ->
  let r := part (integral g x z) in has s r /\ integral g a b = Val r /\ integral g b a = Val (- r).
Proof.
  intros (l & u & G & -> & -> & A) -> -> [L U] O%has_weak S; simpl in L, U; rewrite !(val_area A) by lra; simpl.
  split; [| split; f_equal; ring]; destruct O; [| replace z with x in * by lra; eapply has_same; eauto; ring].
  assert (rising true (G z - G x)); [| simpl in *; clear A; order].
  apply (@rises _ _ (0 :: nil)); [auto | intros; apply A |]; simpl; intros t ? ?.
  destruct (proj2 A t) as (d & ? & ? & ?); eauto; lra.
Qed.

(** One side of a prior's mass, continued to all of R. *)
Definition continued (g : R -> R) e x := if Rlt_dec 0 (x / e) then g (e * Rmin (x / e) 1) else 0.
Lemma continued_inside g e x : e <> 0 -> 0 < x / e <= 1 -> continued g e x = g x.
Proof. intros ? []; unfold continued; destruct Rlt_dec; try lra; rewrite Rmin_left by auto; f_equal; now field. Qed.
Lemma continued_outside g e x : x / e <= 0 -> continued g e x = 0. Proof. unfold continued; destruct Rlt_dec; lra. Qed.
Lemma continued_continuous g F D (e : R) : smooth g F D -> (forall z, 0 < z <= 1 -> real (F (e * z))) ->
  tends (fun t => F (e / t)%X) 0 -> forall x, continuous (continued g e) x.
Proof.
  intros S H T x; apply (continuous_comp (fun x => x / e) (fun z => if Rlt_dec 0 z then g (e * Rmin z 1) else 0)).
  { apply @ex_derive_continuous; now auto_derive. }
  generalize (x / e); intros z; destruct (Rlt_dec 0 z) as [L|L].
  - apply (continuous_ext_loc _ (fun z => g (e * Rmin z 1))).
    { apply (@near _ 0 z (z + 1)); [lra |]; intros; destruct Rlt_dec; lra. }
    apply (continuous_comp (fun z => e * Rmin z 1)); [| eapply S, H; unfold Rmin; destruct Rle_dec; lra].
    apply @continuous_scal_r, continuous_intro; intros eps ?; apply (@near _ (z - eps) z (z + eps)); [lra |].
    intros; unfold Rmin; repeat destruct Rle_dec; apply Rabs_def1; lra.
  - apply continuous_intro; intros eps E; destruct (T eps E) as [M K]; assert (1 <= Rmax M 1) by apply Rmax_r.
    pose proof (Rmax_l M 1); set (N := Rmax M 1) in *; assert (0 < / N /\ N * / N = 1) as [].
    { split; [apply Rinv_0_lt_compat | field]; lra. }
    apply (@near _ (z - 1) z (/ N)); [lra |]; intros w W; repeat destruct Rlt_dec; try lra; [| now rewrite Rminus_0_r, Rabs_R0].
    assert (0 < / w /\ w * / w = 1) as [] by (split; [now apply Rinv_0_lt_compat | field; lra]).
    destruct (K (/ w)) as (v & Y & ?); [assert (N * w < 1) by nra; nra |].
    rewrite (@val_reciprocal _ (/ w)), Rinv_inv in Y by (auto; lra); apply S in Y as [<- _]; rewrite Rmin_left by nra; auto.
Qed.

Section Game.
Context {game : Game}.
Definition prior lo hi g (mass : X -> X) := exists l u G, lo = Val l /\ hi = Val u /\ playable l /\ playable u /\
  antiderivative l u g G /\ forall x, l <= x <= u -> mass x = Val (G x).

Lemma prior_intro lo hi (g mass : X -> X) F D G E : derives F D -> derives G E ->
  (forall t, real t -> t < 0 -> lo < t -> t < hi -> 0 < g t)%X -> (forall t, real t -> 0 < t -> lo < t -> t < hi -> 0 < g t)%X ->
  (((-1) / m0 <= lo /\ lo <= 1 / (1 - m0)) /\ (-1) / m0 <= hi /\ hi <= 1 / (1 - m0))%X ->
  (lo < 0 /\ 0 < hi /\ mass 0 == 0)%X ->
  (forall t, real t -> t < 0 -> lo <= t -> t <= hi -> mass t == F t /\ D t == g t)%X -> tends (fun t => F (lo / t)%X) 0 ->
  (forall t, real t -> 0 < t -> lo <= t -> t <= hi -> mass t == G t /\ E t == g t)%X -> tends (fun t => G (hi / t)%X) 0 ->
  prior lo hi g mass.
Proof.
  intros [p S] [q T] Pl Pu A (L & U & Z) Hl Tl Hu Tu.
  destruct (bets_inv (conj L (conj U A))) as (l & u & -> & -> & ? & ? & ?); clear L U A.
  assert (same : forall a b, Eq a b -> a = b /\ real b) by (intros [] []; simpl; try easy; now intros ->).
  assert (/ l < 0 /\ 0 < / u /\ l * / l = 1 /\ u * / u = 1) as (? & ? & ? & ?).
  { repeat split; [apply Rinv_lt_0_compat | apply Rinv_0_lt_compat | field | field]; lra. }
  set (M := fun x => continued p l x + continued q u x).
  assert (Ml : forall x, l <= x < 0 -> M x = p x)
    by (intros; unfold M; rewrite continued_inside, continued_outside; unfold Rdiv; nra).
  assert (Mu : forall x, 0 < x <= u -> M x = q x)
    by (intros; unfold M; rewrite continued_outside, continued_inside; unfold Rdiv; nra).
  exists l, u, M; do 4 (split; auto); split; [split |].
  - intros; apply @continuous_plus; eapply continued_continuous; eauto; intros z ?;
      [destruct (Hl (l * z)) as [[]%same _] | destruct (Hu (u * z)) as [[]%same _]]; auto; try reflexivity; simpl; nra.
  - intros x [A B] [N|N]%Rdichotomy; exists (part (g x)).
    + destruct (Hl x eq_refl N (or_introl A) (or_introl B)) as [[_ Y]%same [Y' Q]%same].
      specialize (Pl x eq_refl N A B); rewrite Q in Y', Pl; split; [exact Q | split; [exact Pl |]].
      apply (is_derive_ext_loc p); [apply (@near _ l x 0); auto; intros; rewrite Ml; lra | now apply (S _ _ Y)].
    + destruct (Hu x eq_refl N (or_introl A) (or_introl B)) as [[_ Y]%same [Y' Q]%same].
      specialize (Pu x eq_refl N A B); rewrite Q in Y', Pu; split; [exact Q | split; [exact Pu |]].
      apply (is_derive_ext_loc q); [apply (@near _ 0 x u); auto; intros; rewrite Mu; lra | now apply (T _ _ Y)].
  - intros x []; destruct (Rtotal_order x 0) as [N|[->|N]].
    + destruct (Hl x eq_refl) as [[-> Y]%same _]; auto; rewrite Ml, (proj1 (S _ _ Y)); auto.
    + apply same in Z as [-> _]; unfold M; rewrite !continued_outside; f_equal; lra.
    + destruct (Hu x eq_refl) as [[-> Y]%same _]; auto; rewrite Mu, (proj1 (T _ _ Y)); auto.
Qed.
Lemma prior_weight lo hi g mass : prior lo hi g mass -> weight lo hi g.
Proof. intros (l & u & G & ?); exists l, u, G; tauto. Qed.
Lemma val_mass lo hi g mass a b x z p q : prior lo hi g mass -> a = Val x -> b = Val z -> (lo <= a /\ b <= hi)%X ->
  has WEAK (z - x) -> mass a = Val p -> mass b = Val q -> integral g a b = Val (q - p) /\ integral g b a = Val (p - q).
Proof.
  intros (l & u & G & -> & -> & _ & _ & A & M) -> -> [L U] ?%has_weak; simpl in L, U.
  rewrite !M, !(val_area A) by lra; now intros [= <-] [= <-].
Qed.

(** The antiderivative of the wealth times a prior, by parts. *)
Theorem mixture_weight lo hi g mass : prior lo hi g mass -> weight lo hi (fun t => Exp (f t) * g t)%X.
Proof.
  intros (l & u & G & -> & -> & L & U & [C D] & _).
  assert (K : forall x, continuous (fun x => slope centred x * G x) x) by (intros; apply @continuous_mult; auto using slope_continuous).
  assert (I : forall x, is_derive (fun x => RInt (fun x => slope centred x * G x) 0 x) x (slope centred x * G x)).
  { intros x; apply (is_derive_RInt (fun x => slope centred x * G x) _ 0); auto; apply filter_forall; intros.
    apply @RInt_correct, @ex_RInt_continuous; auto. }
  exists l, u, (fun x => wealth centred x * G x - RInt (fun x => slope centred x * G x) 0 x); do 3 (split; auto).
  - intros; apply @continuous_minus; [apply @continuous_mult; auto using wealth_continuous | eapply derive_continuous, I].
  - intros x B N; destruct (D x B N) as (d & -> & ? & ?), (f_solvent (solvent_inside L U B)) as [-> E].
    eexists; split; [reflexivity | split]; [pose proof (exp_pos (log_wealth x)); nra |]; rewrite E.
    eapply derive_same; [apply @is_derive_minus; [apply (is_derive_mult (wealth centred) G) | apply I] |];
      eauto using wealth_derive, Rmult_comm; unfold minus, Hierarchy.plus, opp, mult; simpl; ring.
Qed.
End Game.

Lemma weight_between l u g G x z : antiderivative l u g G -> l <= x -> x <= z -> z <= u -> G x <= G z /\ (x < z -> G x < G z).
Proof.
  intros A L O U; assert (x < z -> G x < G z); [| split; auto; destruct O as [| ->]; lra]; intros.
  destruct (@area l u g x z x z POSITIVE) as [P%has_positive _]; auto; [exists l, u, G; auto | apply is_weak | apply is_positive |]; try lra.
  rewrite (val_area A) in P by lra; simpl in P; lra.
Qed.
Theorem mixture_exists lo hi g : weight lo hi g -> Lt lo hi -> Lt 0 (integral g lo hi).
Proof.
  intros (l & u & G & -> & -> & A) L; simpl in L; rewrite (val_area A) by lra; destruct (@weight_between l u g G l u); simpl; auto; lra.
Qed.
Lemma rule_part lo hi g a b : weight lo hi g -> Lt lo hi -> real a -> real b ->
  (lo <= a -> a <= b -> b <= hi -> integral g a b <= Exp (Ln (integral g lo hi)))%X.
Proof.
  intros W L -> ->; generalize (mixture_exists W L); destruct W as (l & u & G & -> & -> & A); intros P ? ? ?.
  simpl in L, H, H0, H1; rewrite !(val_area A) in * by lra; simpl in *; rewrite when_true by auto; simpl; rewrite exp_ln by auto.
  destruct (@weight_between l u g G l (part a)), (@weight_between l u g G (part b) u); auto; lra.
Qed.
Lemma rule_split lo hi g a b x (c : X) : weight lo hi g -> Lt 0 c -> real a -> real b -> real x ->
  (lo <= a -> a <= x -> x <= b -> b <= hi -> integral g a b / c == integral g a x / c + integral g x b / c)%X.
Proof.
  intros (l & u & G & -> & -> & A) C -> -> -> H0 H1 H2 H3; destruct c as [k| |]; try easy; simpl in C, H0, H1, H2, H3.
  rewrite !(val_area A), (@val_reciprocal _ k) by (auto; lra); simpl; ring.
Qed.
