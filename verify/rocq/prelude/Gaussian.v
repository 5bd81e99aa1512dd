(** The integral of exp(-t^2) over any interval is at most the root of pi. *)
From Coquelicot Require Import Coquelicot.
Require Export Integrals.
Set Implicit Arguments. Unset Strict Implicit.

Definition bell t := exp (- t ^ 2).
Definition half x := RInt bell 0 x.
Definition rest s := RInt (fun t => exp (- s * (1 + t * t)) / (1 + t * t)) 0 1.

Ltac smoothly := intros; apply @ex_derive_continuous; unfold bell; auto_derive; auto; nra.
Ltac integrable := apply @ex_RInt_continuous; smoothly.

Lemma half_derive x : is_derive half x (bell x).
Proof. apply (is_derive_RInt bell _ 0); [apply filter_forall; intros; apply @RInt_correct; integrable | smoothly]. Qed.
Lemma rest_derive s : is_derive rest s (RInt (fun t => - exp (- s * (1 + t * t))) 0 1).
Proof.
  assert (D : forall u t, is_derive (fun z => exp (- z * (1 + t * t)) / (1 + t * t)) u (- exp (- u * (1 + t * t)))).
  { intros; auto_derive; auto; field; nra. }
  eapply derive_same; [apply (is_derive_RInt_param (fun s t => exp (- s * (1 + t * t)) / (1 + t * t))) |].
  - apply filter_forall; intros; eexists; apply D.
  - intros t _; eapply continuity_2d_pt_ext; [intros; symmetry; apply is_derive_unique, D |].
    apply continuity_2d_pt_opp, continuity_1d_2d_pt_comp; [apply continuity_pt_filterlim, continuous_exp |].
    apply continuity_2d_pt_mult; [apply continuity_2d_pt_opp, continuity_2d_pt_id1 |].
    apply continuity_2d_pt_plus; [apply continuity_2d_pt_const | apply continuity_2d_pt_mult; apply continuity_2d_pt_id2].
  - apply filter_forall; intros; integrable.
  - apply RInt_ext; intros; apply is_derive_unique, D.
Qed.
Lemma rescaled x : x * RInt (fun t => - exp (- (x * x) * (1 + t * t))) 0 1 = - bell x * half x.
Proof.
  unfold half; replace (RInt bell 0 x) with (RInt bell (x * 0 + 0) (x * 1 + 0)) by (f_equal; ring).
  rewrite <- (RInt_comp_lin bell) by integrable.
  etransitivity; [symmetry; apply (RInt_scal (V := R_CompleteNormedModule)); integrable |].
  etransitivity; [| apply (RInt_scal (V := R_CompleteNormedModule)); unfold scal; simpl; unfold mult; simpl; integrable].
  apply RInt_ext; intros t _; unfold scal; simpl; unfold mult, bell; simpl.
  replace (- (x * x) * (1 + t * t)) with (- (x * (x * 1)) + - ((x * t + 0) * ((x * t + 0) * 1))) by ring; rewrite exp_plus; ring.
Qed.

(** half(x)^2 + rest(x^2) has derivative 0, and is pi/4 at 0. *)
Lemma half_bound x : half x * half x <= PI / 4.
Proof.
  assert (D : forall x, is_derive (fun x => half x * half x + rest (x * x)) x 0).
  { intros t; pose proof (half_derive t) as H; pose proof (rest_derive (t * t)) as G; pose proof (rescaled t) as E.
    revert H G E; generalize half, rest, (bell t), (RInt (fun u => - exp (- (t * t) * (1 + u * u))) 0 1); intros h r b i H G E.
    auto_derive; [repeat split; eexists; eassumption |].
    rewrite (is_derive_unique (fun x : R => h x) _ _ H), (is_derive_unique (fun x : R => r x) _ _ G); lra. }
  destruct (MVT_gen (fun x => half x * half x + rest (x * x)) 0 x (fun _ => 0)) as (_ & _ & E); auto.
  { intros t _; apply continuity_pt_filterlim; exact (derive_continuous (D t)). }
  assert (Z : half 0 = 0) by exact (RInt_point 0 bell).
  assert (0 <= rest (x * x)).
  { apply RInt_ge_0; [lra | integrable | intros; left; apply Rdiv_lt_0_compat; [apply exp_pos | nra]]. }
  enough (rest (0 * 0) = atan 1 - atan 0) by (rewrite Z in E; rewrite atan_1, atan_0 in *; lra).
  apply is_RInt_unique, (is_RInt_derive atan); [| smoothly]; intros t _.
  eapply derive_same; [apply is_derive_atan |]; replace (- (0 * 0) * _) with 0 by ring; rewrite exp_0; unfold Rsqr; field; nra.
Qed.

Lemma bell_area (x z : R) : integral (fun t => Exp (- t ^ 2)) x z = Val (half z - half x).
Proof.
  apply val_integral; exists half, nil; split; [| split; [reflexivity |]].
  { intros t; exact (derive_continuous (half_derive t)). }
  intros t _ _; exists (bell t); split; [| apply half_derive]; rewrite (val_pow 2 eq_refl : Pow t 2 = _).
  apply (f_equal Val); unfold bell; f_equal; ring.
Qed.
Lemma val_bell a b x z : a = Val x -> b = Val z ->
  integral (fun t => Exp (- t ^ 2)) a b = Val (part (integral (fun t => Exp (- t ^ 2)) x z)).
Proof. intros -> ->; now rewrite bell_area. Qed.
Lemma rule_gaussian a b : real a -> real b -> (integral (fun t => Exp (- t ^ 2)) a b <= Sqrt PI)%X.
Proof.
  intros -> ->; pose proof (is_weak (Rlt_le _ _ PI_RGT_0)) as P; pose proof (root_square P); pose proof (sqrt_pos PI).
  rewrite bell_area, (val_root eq_refl (val_ratio 1 2) (has_root P P) (root_square P) eq_refl (val_pow 1 eq_refl)).
  pose proof (half_bound (part a)); pose proof (half_bound (part b)); simpl.
  assert (half (part b) <= sqrt PI / 2 /\ - half (part a) <= sqrt PI / 2) by (split; nra); lra.
Qed.
