(** Limits at infinity, from the leading term. An order lists the powers of t, ln t, ln ln t and so on. *)
From Coq Require Import QArith Qreals.
From Coquelicot Require Import Coquelicot.
Require Export Calculus.
Open Scope R_scope.
Set Implicit Arguments. Unset Strict Implicit.

Fixpoint log_scale (o : list Q) t := match o with nil => 0 | a :: r => Q2R a * ln t + log_scale r (ln t) end.
Fixpoint joined (o p : list Q) := match o, p with a :: r, b :: s => (a + b)%Q :: joined r s | nil, _ => p | _, nil => o end.
Definition raised (k : Q) := map (Qmult k).
Definition quotient o p := joined o (raised (-1 # 1) p).
(** The first power that is not 0, and the order of the logarithm that it multiplies. *)
Fixpoint leading (o : list Q) : option (Q * list Q) := match o with
  | nil => None
  | a :: r => if Qeq_bool a 0 then option_map (fun p => (fst p, 0%Q :: snd p)) (leading r) else Some (a, 0%Q :: 1%Q :: nil) end.
Definition trend o := match leading o with None => 0%Z | Some (a, _) => Z.sgn (Qnum a) end.

Notation eventually := (Rbar_locally p_infty).
Definition goes (h : R -> R) (k : R) := is_lim h p_infty k.
Definition soars (h : R -> R) := is_lim h p_infty p_infty.
Definition like (F : X -> X) (c : X) o :=
  forall k, c = Val k -> exists h, goes h k /\ eventually (fun t => F t = Val (h t * exp (log_scale o t))).

Lemma scale_joined o : forall p t, log_scale (joined o p) t = log_scale o t + log_scale p t.
Proof. induction o; intros [|] t; simpl; rewrite ?IHo, ?Q2R_plus; ring. Qed.
Lemma scale_raised k o : forall t, log_scale (raised k o) t = Q2R k * log_scale o t.
Proof. induction o; intros t; simpl; rewrite ?IHo, ?Q2R_mult; ring. Qed.
Lemma scale_quotient o p t : exp (log_scale o t) = exp (log_scale (quotient o p) t) * exp (log_scale p t).
Proof. unfold quotient; rewrite <- exp_plus, scale_joined, scale_raised; f_equal; unfold Q2R; simpl; field. Qed.

Lemma goes_plus g h a b : goes g a -> goes h b -> goes (fun t => g t + h t) (a + b). Proof. apply is_lim_plus'. Qed.
Lemma goes_times g h a b : goes g a -> goes h b -> goes (fun t => g t * h t) (a * b).
Proof. intros G H; now apply (is_lim_mult g h p_infty a b). Qed.
Lemma goes_constant c : goes (fun _ => c) c. Proof. apply is_lim_const. Qed.
Arguments goes_constant : clear implicits.
Lemma goes_through (u : R -> R) h k : goes h k -> continuous u k -> goes (fun t => u (h t)) (u k).
Proof. intros H C; exact (filterlim_comp _ _ _ h u _ _ _ H C). Qed.
Lemma goes_same g h a b : goes g a -> a = b -> eventually (fun t => g t = h t) -> goes h b.
Proof. intros G <- E; now apply (is_lim_ext_loc g). Qed.
Lemma goes_near h k eps : goes h k -> 0 < eps -> eventually (fun t => Rabs (h t - k) < eps).
Proof. intros H%is_lim_spec E; exact (H (mkposreal eps E)). Qed.
Lemma soars_past h M : soars h -> eventually (fun t => M < h t). Proof. intros H%is_lim_spec; apply H. Qed.
Lemma at_ln (h : R -> R) l : is_lim h p_infty l -> is_lim (fun t => h (ln t)) p_infty l.
Proof. intros H; exact (filterlim_comp _ _ _ ln h _ _ _ is_lim_ln_p H). Qed.
Ltac both A B := generalize (filter_and _ _ A B); apply filter_imp.

Lemma scale_is_small o : goes (fun t => log_scale o t / t) 0.
Proof.
  induction o as [|a r IH]; [apply (goes_same (goes_constant 0)), filter_forall; simpl; intros; lra |].
  apply (goes_same (goes_times (goes_plus (goes_constant (Q2R a)) (at_ln IH)) is_lim_div_ln_p)); [ring |].
  both (soars_past 0 is_lim_ln_p) (soars_past 0 (is_lim_id p_infty)); intros t []; simpl; field; lra.
Qed.
Lemma scale_leading o : match leading o with
  | None => forall t, log_scale o t = 0
  | Some (a, u) => soars (fun t => exp (log_scale u t)) /\ goes (fun t => log_scale o t / exp (log_scale u t)) (Q2R a) end.
Proof.
  induction o as [|a r IH]; simpl; auto; destruct (Qeq_bool a 0) eqn:A.
  - apply Qeq_bool_eq, Qeq_eqR in A; rewrite A; destruct (leading r) as [[b u]|]; simpl; rewrite RMicromega.Q2R_0.
    + destruct IH as [S%at_ln G%at_ln]; split; (eapply is_lim_ext; [| eassumption]); intros; simpl; now rewrite !Rmult_0_l, !Rplus_0_l.
    + intros; rewrite IH; ring.
  - assert (E : eventually (fun t => 0 < ln t /\ exp (log_scale (0%Q :: 1%Q :: nil) t) = ln t)).
    { generalize (soars_past 0 is_lim_ln_p); apply filter_imp; intros t L; split; auto; simpl.
      rewrite RMicromega.Q2R_0, RMicromega.Q2R_1; now rewrite Rmult_0_l, Rmult_1_l, Rplus_0_l, Rplus_0_r, exp_ln. }
    split; [apply (is_lim_ext_loc ln), is_lim_ln_p | apply (goes_same (goes_plus (goes_constant (Q2R a)) (at_ln (scale_is_small r)))); [ring |]];
      revert E; apply (filter_imp (F := eventually)); intros t [? ->]; auto; field; lra.
Qed.
Lemma scale_trend o way : trend o = way -> match way with
  | Z0 => goes (fun t => exp (log_scale o t)) 1
  | _ => forall M, eventually (fun t => M < IZR way * log_scale o t) end.
Proof.
  intros <-; unfold trend; pose proof (scale_leading o) as H; destruct (leading o) as [[a u]|] eqn:L.
  2: { apply (goes_same (goes_constant 1)), filter_forall; auto; intros; now rewrite H, exp_0. }
  assert (N : Qnum a <> 0%Z).
  { clear H; revert u L; induction o as [|b r IH]; simpl; try easy; destruct (Qeq_bool b 0) eqn:B.
    - destruct (leading r) as [[c v]|]; simpl; try easy; intros u [= -> _]; eauto.
    - intros u [= -> _] Z; apply Qeq_bool_neq in B; apply B; unfold Qeq; simpl; lia. }
  assert (forall w, 0 < w * Q2R a -> forall M, eventually (fun t => M < w * log_scale o t)) as K.
  { intros w P M; destruct H as [S G]; assert (Q : 0 < w * Q2R a / 2) by lra.
    both (goes_near (goes_times (goes_constant w) G) Q) (soars_past (M / (w * Q2R a / 2)) S); intros t [?%Rabs_def2 ?%Rlt_div_l]; auto.
    pose proof (exp_pos (log_scale u t)); replace (log_scale o t) with (log_scale o t / exp (log_scale u t) * exp (log_scale u t)) by (field; lra); nra. }
  destruct a as [[|p|p] d]; try easy; refine (K _ _); unfold Q2R; simpl; pose proof (has_positive (has_ratio (Zpos p) d)); [lra |].
  change (Zneg p) with (- Zpos p)%Z; rewrite opp_IZR; lra.
Qed.
Lemma scale_vanishes o : trend o = (-1)%Z -> goes (fun t => exp (log_scale o t)) 0.
Proof.
  intros H%scale_trend; apply is_lim_spec; intros [eps E]; generalize (H (- ln eps)); apply (filter_imp (F := eventually)); intros t ?; simpl.
  rewrite Rminus_0_r, Rabs_right, <- (exp_ln eps E) by (left; apply exp_pos); apply exp_increasing; lra.
Qed.

(** * The leading term of each kind of formula *)

Lemma l_constant c : like (fun _ => c) c nil.
Proof. intros k ->; exists (fun _ => k); split; [apply goes_constant | apply filter_forall]; intros; simpl; now rewrite exp_0, Rmult_1_r. Qed.
Lemma l_id : like (fun t => t) 1 (1%Q :: nil).
Proof.
  intros k [= <-]; exists (fun _ => 1); split; [apply goes_constant | exists 0]; intros t T; simpl.
  now rewrite RMicromega.Q2R_1, Rplus_0_r, !Rmult_1_l, exp_ln.
Qed.
Lemma l_mul F G c d o p : like F c o -> like G d p -> like (fun t => F t * G t)%X (c * d) (joined o p).
Proof.
  intros A B k (x & z & (g & ? & P)%A & (h & ? & Q)%B & ->)%mul_inv; exists (fun t => g t * h t); split; [now apply goes_times |].
  both P Q; intros t [-> ->]; rewrite scale_joined, exp_plus; apply (f_equal Val); ring.
Qed.
Lemma added F G x z o p w : like F (Val x) o -> like G (Val z) p -> goes (fun t => exp (log_scale (quotient p o) t)) w ->
  exists h, goes h (x + z * w) /\ eventually (fun t => (F t + G t)%X = Val (h t * exp (log_scale o t))).
Proof.
  intros A B W; destruct (A _ eq_refl) as (g & Lg & P), (B _ eq_refl) as (h & Lh & Q); eexists; split; [exact (goes_plus Lg (goes_times Lh W)) |].
  both P Q; intros t [-> ->]; rewrite (scale_quotient p o); apply (f_equal Val); ring.
Qed.
Lemma l_add F G c d o p : like F c o -> like G d p -> trend (quotient p o) = 0%Z -> like (fun t => F t + G t)%X (c + d) o.
Proof. intros A B W%scale_trend k (x & z & -> & -> & ->)%add_inv; rewrite <- (Rmult_1_r z); exact (added A B W). Qed.
Lemma l_first F G c d o p : like F c o -> like G d p -> trend (quotient p o) = (-1)%Z -> like (fun t => F t + G t)%X (c + d * 0) o.
Proof. intros A B W%scale_vanishes k (x & ? & -> & (z & ? & -> & [= <-] & ->)%mul_inv & ->)%add_inv; exact (added A B W). Qed.
Lemma l_second F G c d o p : like F c o -> like G d p -> trend (quotient o p) = (-1)%Z -> like (fun t => F t + G t)%X (d + c * 0) p.
Proof.
  intros A B W k (h & ? & P)%(l_first B A W); exists h; split; auto; revert P; apply filter_imp.
  intros t (x & z & -> & -> & ->)%add_inv; apply (f_equal Val); ring.
Qed.
Lemma l_abs F c o : like F c o -> like (fun t => Abs (F t)) (Abs c) o.
Proof.
  intros A k; destruct c as [x| |]; try easy; intros [= <-]; destruct (A _ eq_refl) as (h & L & P).
  exists (fun t => Rabs (h t)); split; [apply goes_through, continuous_Rabs; auto |]; revert P; apply filter_imp.
  intros t ->; apply (f_equal Val); rewrite Rabs_mult; f_equal; apply Rabs_right; left; apply exp_pos.
Qed.
Lemma l_pow F c o (j : Z) : like F c o -> like (fun t => F t ^ j)%X (c ^ j) (raised (inject_Z j) o).
Proof.
  intros A k K; destruct c as [x| |]; try easy; destruct (A _ eq_refl) as (h & L & P), (d_pow d_id j) as [u S].
  assert (eventually (fun t => h t <> 0 \/ (0 <= j)%Z)) as N.
  { simpl in K; cases; try easy; destruct o0 as [Z|]; [| apply filter_forall; auto].
    generalize (goes_near L (Rabs_pos_lt _ Z)); apply filter_imp; intros t H; left; intros E; rewrite E, Rminus_0_l, Rabs_Ropp in H; lra. }
  destruct (S _ _ K) as (<- & C & _); exists (fun t => u (h t)); split; [now apply goes_through |].
  both P N; intros t [-> Z]; rewrite (proj1 (S _ _ (when_true _ _ Z))); pose proof (exp_pos (log_scale o t)); simpl.
  rewrite when_true by (destruct Z; [left; nra | auto]); rewrite powerRZ_mult, scale_raised, <- exp_whole; do 3 f_equal.
  unfold Q2R; simpl; field.
Qed.
Lemma l_power F c o (n : Z) (d : positive) : like F c o -> Lt 0 c ->
  like (fun t => Power (F t) (IZR n / IZR (Zpos d))) (Power c (IZR n / IZR (Zpos d))) (raised (n # d) o).
Proof.
  rewrite val_ratio; intros A C k (x & p & -> & [= <-] & _ & ->)%power_inv; destruct (A _ eq_refl) as (h & L & P); simpl in C.
  eexists; split; [exact (goes_through L (derive_continuous (rpow_derive _ C))) |]; both P (goes_near L C); intros t [-> ?%Rabs_def2].
  rewrite <- (exp_ln (h t)), <- exp_plus by lra; unfold Power; simpl; rewrite when_true by auto using exp_pos.
  rewrite !rpow_exp, scale_raised, <- exp_plus; do 2 f_equal; unfold Q2R, Rdiv; simpl; ring.
Qed.
Lemma logged F x o : like F (Val x) o -> 0 < x -> exists h, goes h (ln x) /\ eventually (fun t => Ln (F t) = Val (h t + log_scale o t)).
Proof.
  intros A C; destruct (A _ eq_refl) as (h & L & P); eexists; split; [exact (goes_through L (continuous_ln _ C)) |].
  both P (goes_near L C); intros t [-> ?%Rabs_def2]; eapply val_ln; [reflexivity |]; rewrite exp_plus, exp_ln; lra.
Qed.
Lemma l_ln F c o : like F c o -> leading o = None -> like (fun t => Ln (F t)) (Ln c) nil.
Proof.
  intros A O k ->%ln_inv; destruct (logged A (exp_pos k)) as (h & L & P); rewrite ln_exp in L; exists h; split; auto.
  pose proof (scale_leading o) as Z; rewrite O in Z; revert P; apply filter_imp; intros t ->; rewrite Z; simpl; rewrite exp_0; f_equal; ring.
Qed.
Lemma l_log F c o a u n d : like F c o -> Lt 0 c -> leading o = Some (a, u) -> Qeq_bool a (n # d) = true ->
  like (fun t => Ln (F t)) (IZR n / IZR (Zpos d)) u.
Proof.
  intros A C O E%Qeq_bool_eq%Qeq_eqR k; rewrite val_ratio; change (IZR n / IZR (Zpos d)) with (Q2R (n # d)); rewrite <- E.
  intros [= <-]; destruct c as [x| |]; try easy; destruct (logged A C) as (h & L & P).
  pose proof (scale_leading o) as Z; rewrite O in Z; destruct Z as [S G].
  exists (fun t => h t * / exp (log_scale u t) + log_scale o t / exp (log_scale u t)); split.
  - apply (goes_same (goes_plus (goes_times L (is_lim_inv _ _ _ S ltac:(easy) : goes _ 0)) G)), filter_forall; auto; ring.
  - revert P; apply filter_imp; intros t ->; f_equal; field; apply exp_neq_0.
Qed.

Lemma tends_to F x o w : like F (Val x) o -> goes (fun t => exp (log_scale o t)) w -> tends F (x * w).
Proof.
  intros A W eps E; destruct (A _ eq_refl) as (h & L & P); change (eventually (fun t => exists v : R, F t = v /\ Rabs (v - x * w) < eps)).
  both P (goes_near (goes_times L W) E); intros t []; eauto.
Qed.
Lemma limit_level F c o (l : R) : like F c o -> trend o = 0%Z -> Eq c l -> tends F l.
Proof. intros A W%scale_trend; destruct c as [x| |]; try easy; intros <-; rewrite <- (Rmult_1_r x); exact (tends_to A W). Qed.
Lemma limit_zero F c o : like F c o -> trend o = (-1)%Z -> real c -> tends F 0.
Proof. intros A W%scale_vanishes C; rewrite C in A; rewrite <- (Rmult_0_r (part c)); exact (tends_to A W). Qed.
Lemma limit_infinite F c o : like F c o -> trend o = 1%Z -> Lt 0 c -> diverges F.
Proof.
  intros A W%scale_trend C M; destruct c as [x| |]; try easy; destruct (A _ eq_refl) as (h & L & P); assert (H : 0 < x / 2) by (simpl in C; lra).
  change (eventually (fun t => exists v : R, F t = v /\ M < v)); both P (filter_and _ _ (goes_near L H) (W (M / (x / 2)))).
  intros t (E & N & B); apply Rabs_def2 in N; cbv beta in B.
  assert (M = M / (x / 2) * (x / 2)) by (field; lra); eexists; split; [exact E |].
  pose proof (exp_ineq1_le (log_scale o t)); pose proof (exp_pos (log_scale o t)); nra.
Qed.
