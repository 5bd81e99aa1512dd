(** Sums over the path, the wealth of a bet, and the best bet. *)
From Coquelicot Require Import Coquelicot.
Require Export Arithmetic.
Set Implicit Arguments. Unset Strict Implicit.

Definition sum_of (g : R -> R) l := fold_right (fun y s => g y + s) 0 l.
Definition wealth l c := fold_right (fun y w => (1 + -1 * (c * y)) * w) 1 l.
Fixpoint slope l c := match l with nil => 0 | y :: l => - y * wealth l c + (1 + -1 * (c * y)) * slope l c end.

Lemma wealth_derive l c : is_derive (wealth l) c (slope l c).
Proof.
  induction l as [|y l IH]; [apply @is_derive_const |].
  change (is_derive (fun c => (1 + -1 * (c * y)) * wealth l c) c (slope (y :: l) c)).
  auto_derive; [eexists; eauto | erewrite is_derive_unique by eauto; simpl; ring].
Qed.
Lemma wealth_continuous l c : continuous (wealth l) c.
Proof. apply @ex_derive_continuous; eexists; apply wealth_derive. Qed.
Lemma slope_continuous l c : continuous (slope l) c.
Proof.
  apply @ex_derive_continuous; induction l; simpl; auto_derive; repeat split; auto; eexists; apply wealth_derive.
Qed.
Lemma sum_le g h l : (forall y, In y l -> g y <= h y) -> sum_of g l <= sum_of h l.
Proof. induction l; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.
Lemma sum_linear c g h l : sum_of (fun y => c * g y + h y) l = c * sum_of g l + sum_of h l.
Proof. induction l; simpl; rewrite ?IHl; ring. Qed.
Lemma sum_0 l : sum_of (fun _ => 0) l = 0. Proof. induction l; simpl; lra. Qed.
Lemma sum_derive (g : R -> R -> R) d l t :
  (forall y, In y l -> is_derive (g y) t (d y)) -> is_derive (fun t => sum_of (fun y => g y t) l) t (sum_of d l).
Proof. induction l; simpl; intros; [apply @is_derive_const | apply @is_derive_plus; auto]. Qed.
Lemma falls_right g d : is_derive g 0 d -> (forall t, 0 < t < 1 -> g t <= g 0) -> d <= 0.
Proof.
  intros H%is_derive_Reals Top; apply Rnot_lt_le; intros P; destruct (H d P) as [[delta D] Near]; simpl in Near.
  assert (exists t, 0 < t < 1 /\ t < delta) as (t & T & ?).
  { exists (Rmin delta 1 / 2); unfold Rmin; destruct Rle_dec; lra. }
  destruct (Rabs_def2 _ _ (Near t ltac:(lra) ltac:(rewrite Rabs_right; lra))) as [_ Up]; rewrite Rplus_0_l in Up.
  specialize (Top t T); pose proof (Rinv_0_lt_compat t); unfold Rdiv in Up; nra.
Qed.

Example there_is_a_game : Game.
Proof. refine {| m0 := 1 / 2; path := 1 :: nil |}; simpl; intros; lra. Qed.

Section Game.
Context {game : Game}.
Definition sum g := sum_of g centred.
Definition bets lo hi := (lo < 0 /\ 0 < hi /\ ((-1) / m0 <= lo /\ lo <= 1 / (1 - m0)) /\ (-1) / m0 <= hi /\ hi <= 1 / (1 - m0))%X.

Lemma observed_0 : observed 0. Proof. now left. Qed.
Lemma observed_range y : observed y -> - m0 <= y <= 1 - m0.
Proof. pose proof mean_inside; intros [-> | (x & <- & ?%bounded)%in_map_iff]; lra. Qed.
Lemma range_m0 : (0 < m0 /\ m0 < 1)%X. Proof. exact mean_inside. Qed.
Lemma range_y y : observed y -> (0 - m0 <= y /\ y <= 1 - m0)%X. Proof. intros ?%observed_range; simpl; lra. Qed.

Lemma val_sum F g : (forall y, observed y -> F y = Val (g y)) -> total F = Val (sum g).
Proof.
  intros H; assert (A : forall y, In y centred -> F y = Val (g y)) by (intros; apply H; now right).
  unfold total, sum; induction centred; simpl in *; auto; apply val_add; auto.
Qed.
Lemma total_inv F s : total F = Val s -> (forall y, In y centred -> real (F y)) /\ s = sum (fun y => part (F y)).
Proof.
  unfold total, sum; revert s; induction centred as [|y l IH]; simpl; intros s H; [now injections |].
  apply add_inv in H as (x & z & E & [A ->]%IH & ->); rewrite E; split; auto; intros ? [<-|]; eauto using real_val.
Qed.
Definition mix l (at_ : (R -> R) -> R) := fold_right (fun term s => fst term * at_ (snd term) + s) 0 l.
Lemma val_total l F : (forall y, observed y -> F y = Val (mix l (fun g => g y))) -> total F = Val (mix l sum).
Proof.
  intros ->%val_sum; f_equal; unfold sum; induction l; simpl; [apply sum_0 | now rewrite sum_linear, IHl].
Qed.
Lemma has_sum g : (forall y, observed y -> has WEAK (g y)) -> has WEAK (sum g).
Proof. intros H; apply is_weak; rewrite <- (sum_0 centred); apply sum_le; intros; apply has_weak, H; now right. Qed.
Lemma total_le F G : (forall y, observed y -> ~ Lt (G y) (F y)) -> ~ Lt (total G) (total F).
Proof.
  intros H; destruct (total G) eqn:A, (total F) eqn:B; auto; apply total_inv in A as [A ->], B as [B ->].
  apply Rle_not_lt, sum_le; intros y Y; specialize (H y (or_intror Y)); rewrite (A y Y), (B y Y) in H; simpl in H; lra.
Qed.
Lemma total_lt F G : (forall y, observed y -> ~ Le (G y) (F y)) -> ~ Lt (total G) (total F).
Proof. intros H; apply total_le; intros y Y ?; apply (H y Y); destruct (G y), (F y); simpl in *; lra. Qed.
Lemma total_eq F G : (forall y, observed y -> ~ Ne (F y) (G y)) -> ~ Ne (total F) (total G).
Proof.
  intros H [|]%ne_sides; eapply total_le; eauto; intros y Y ?; apply (H y Y); destruct (G y), (F y); simpl in *; lra.
Qed.

(** * The wealth of a bet in I_m0 *)

Definition playable c := -1 <= c * m0 /\ c * (1 - m0) <= 1.
Definition log_wealth c := sum (fun y => ln (1 + -1 * (c * y))).

Lemma playable_intro (c : R) : ((-1) / m0 <= c /\ c <= 1 / (1 - m0))%X -> playable c.
Proof.
  pose proof mean_inside; erewrite !val_reciprocal by (try reflexivity; lra); simpl; intros [].
  assert (m0 * / m0 = 1 /\ (1 + -1 * m0) * / (1 + -1 * m0) = 1) as [] by (split; field; lra); split; nra.
Qed.
Lemma bets_inv lo hi : bets lo hi -> exists l u, lo = Val l /\ hi = Val u /\ l < 0 < u /\ playable l /\ playable u.
Proof.
  intros (L & U & A & B); destruct lo as [l| |], hi as [u| |]; try contradiction.
  exists l, u; auto 8 using playable_intro.
Qed.
Lemma playable_between l u c : playable l -> playable u -> l <= c <= u -> playable c.
Proof. pose proof mean_inside; unfold playable; nra. Qed.
Lemma factor_weak c y : playable c -> observed y -> 0 <= 1 + -1 * (c * y).
Proof. intros [] ?%observed_range; destruct (Rle_dec 0 c); nra. Qed.
Lemma solvent_inside l u (c : R) : playable l -> playable u -> l < c < u -> solvent c.
Proof.
  intros L U ? y Y; pose proof (factor_weak L Y); pose proof (factor_weak U Y); simpl.
  destruct (Rtotal_order y 0) as [|[->|]]; nra.
Qed.
Lemma f_solvent (c : R) : solvent c -> f c = Val (log_wealth c) /\ exp (log_wealth c) = wealth centred c.
Proof.
  intros H; split; [apply val_sum; intros y Y; apply when_true, (H y Y) |].
  assert (A := fun y Y => H y (or_intror Y)); unfold log_wealth, sum; simpl in A.
  induction centred; simpl in *; [apply exp_0 | rewrite exp_plus, exp_ln, IHl; auto].
Qed.
Lemma solvent_or_ruined c : playable c -> solvent c \/ f c = MinusInf /\ wealth centred c = 0.
Proof.
  intros P; assert (A := fun y Y => factor_weak (y:=y) P (or_intror Y)).
  enough ((forall y, In y centred -> 0 < 1 + -1 * (c * y)) /\ real (f c) \/ f c = MinusInf /\ wealth centred c = 0)
    as [[H _]|]; auto. { left; intros y [->|]; simpl; auto; lra. }
  unfold f, total; induction centred as [|y l IH]; [now left |]; cbn [fold_right wealth].
  set (rest := fold_right _ (Val 0) l) in *; fold (wealth l c); clearbody rest; simpl in *.
  specialize (IH (fun z Z => A z (or_intror Z))); destruct (A y (or_introl eq_refl)) as [Y|Y].
  - rewrite when_true by auto; destruct IH as [[? ->]|[-> ->]]; [left | right]; split; try easy; try ring.
    intros ? [<-|]; auto.
  - right; rewrite when_false, when_true, <- Y by lra; split; [now destruct IH as [[_ ->]|[-> _]] | ring].
Qed.
Lemma ruin bet bound : real bet -> real bound -> ((-1) / m0 <= bet /\ bet <= 1 / (1 - m0))%X ->
  (solvent bet -> Le (f bet) bound) -> Le (f bet) bound.
Proof. intros -> -> [|[-> _]]%playable_intro%solvent_or_ruined; simpl; auto. Qed.

(** * The best bet exists *)

Lemma val_V : total (fun y => y ^ 2)%X = Val (sum (fun y => y ^ 2)).
Proof. apply val_sum; intros; now apply (val_pow 2). Qed.
Lemma V_weak l : 0 <= sum_of (fun y => y ^ 2) l. Proof. induction l; simpl in *; nra. Qed.
Lemma idle_wealth l c : sum_of (fun y => y ^ 2) l = 0 -> wealth l c = 1.
Proof.
  induction l as [|y l IH]; auto; pose proof (V_weak l); simpl in *; intros.
  assert (y = 0) as -> by nra; rewrite IH; lra.
Qed.
Lemma wealth_0 l : wealth l 0 = 1. Proof. induction l; simpl; lra. Qed.

Theorem best_exists lo hi : bets lo hi -> is_best lo hi (best lo hi).
Proof.
  intros (l & u & -> & -> & ? & L & U)%bets_inv; apply (epsilon_spec _ (fun b : R => is_best l u b)).
  assert (exists b, l <= b <= u /\ (forall c, l <= c <= u -> wealth centred c <= wealth centred b) /\
    (sum (fun y => y ^ 2) = 0 -> b = 0)) as (b & B & Top & Idle).
  { destruct (Req_dec (sum (fun y => y ^ 2)) 0).
    - exists 0; repeat split; try lra; intros; rewrite !idle_wealth; auto; lra.
    - destruct (continuity_ab_maj (wealth centred) l u) as (b & ? & ?); [lra | | now exists b].
      intros; apply continuity_pt_filterlim, wealth_continuous. }
  exists b; unfold is_best; rewrite val_V; repeat split; try apply B; auto; intros c C1 C2.
  destruct (solvent_or_ruined (playable_between L U B)) as [[-> E]%f_solvent|[_ Z]].
  - destruct (solvent_or_ruined (playable_between L U (conj C1 C2))) as [[-> E']%f_solvent|[-> _]]; simpl; auto.
    apply Rnot_lt_le; intros ?%exp_increasing; specialize (Top c (conj C1 C2)); lra.
  - specialize (Top 0); rewrite wealth_0 in Top; lra.
Qed.
Lemma range_best lo hi : bets lo hi -> (lo <= best lo hi /\ best lo hi <= hi /\ solvent (best lo hi))%X.
Proof.
  intros B; destruct (best_exists B) as (A & C & Top & _); repeat split; auto.
  apply bets_inv in B as (l & u & -> & -> & ? & L & U).
  destruct (solvent_or_ruined (playable_between L U (conj A C))) as [|[E _]]; auto.
  specialize (Top 0 ltac:(simpl; lra) ltac:(simpl; lra)); unfold best in Top; rewrite E in Top; now destruct (f 0).
Qed.

(** * The rules that proofs cite *)

Lemma rule_optimal lo hi lam : bets lo hi -> real lam -> (lo <= lam -> lam <= hi -> f lam <= f (best lo hi))%X.
Proof. intros B ->; apply (best_exists B). Qed.
Lemma rule_idle lo hi : bets lo hi -> (best lo hi != 0 -> 0 < total (fun y => y ^ 2))%X.
Proof.
  intros (_ & _ & _ & H)%best_exists; rewrite val_V in *; simpl in *; destruct (V_weak centred); auto.
  intros []; auto.
Qed.
Lemma rule_first_order lo hi lam : bets lo hi -> real lam ->
  (lo <= lam -> lam <= hi -> - total (fun y => y / (1 + - best lo hi * y)) * (lam - best lo hi) <= 0)%X.
Proof.
  intros B -> C1 C2; destruct (range_best B) as (B1 & B2 & Sb); destruct (best_exists B) as (_ & _ & Top & _).
  apply bets_inv in B as (l & u & -> & -> & ? & L & U); unfold best in *; set (b := the _) in *; set (c := part lam) in *.
  simpl in C1, C2, B1, B2; rewrite (@val_sum _ (fun y => y * / (1 + -1 * b * y))).
  2: { intros y Y; apply val_mul, val_reciprocal; auto; specialize (Sb y Y); simpl in Sb; lra. }
  apply (@falls_right (fun t => log_wealth (b + t * (c - b)))).
  - replace (_ * (c + -1 * b)) with (sum (fun y => (b - c) * (y * / (1 + -1 * b * y)) + 0))
      by (unfold sum; rewrite (sum_linear (b - c) _ (fun _ => 0)), sum_0; ring).
    apply (@sum_derive (fun y t => ln (1 + -1 * ((b + t * (c - b)) * y)))); intros y Y.
    specialize (Sb y (or_intror Y)); simpl in Sb; auto_derive; [| field]; lra.
  - intros t T; replace (b + 0 * (c - b)) with b by ring.
    specialize (Top (b + t * (c - b)) ltac:(simpl; nra) ltac:(simpl; nra)).
    rewrite (proj1 (f_solvent Sb)), (fun S => proj1 (f_solvent S)) in Top; auto; intros y Y.
    pose proof (factor_weak (playable_between L U (conj C1 C2)) Y); specialize (Sb y Y); simpl in *; nra.
Qed.
Lemma rule_concave_finite a p q : real a -> real p -> real q ->
  (0 <= a -> a <= 1 -> solvent p -> solvent q -> solvent (p * (1 - a) + q * a))%X.
Proof.
  intros -> -> -> ? ? P Q y Y; specialize (P y Y); specialize (Q y Y); simpl in *.
  destruct (Rle_dec (part a) (1 / 2)); nra.
Qed.
Lemma rule_concave_chord a p q : real a -> real p -> real q ->
  (0 <= a -> a <= 1 -> solvent p -> solvent q -> (1 - a) * f p + a * f q <= f (p * (1 - a) + q * a))%X.
Proof.
  intros A P Q A0 A1 Sp Sq; pose proof (rule_concave_finite A P Q A0 A1 Sp Sq) as Sm.
  destruct a as [s| |], p as [u| |], q as [v| |]; try discriminate; clear A P Q.
  change (u * (1 - s) + v * s)%X with (Val (u * (1 + -1 * s) + v * s)) in *.
  rewrite (proj1 (f_solvent Sp)), (proj1 (f_solvent Sq)), (proj1 (f_solvent Sm)); simpl in *; unfold log_wealth, sum.
  rewrite <- (Rplus_0_r (s * _)), <- (sum_0 centred), <- !sum_linear; apply sum_le; intros y Y%(or_intror (A:=y=0)).
  specialize (Sp y Y); specialize (Sq y Y); specialize (Sm y Y); simpl in *.
  assert (T : forall x m, 0 < x -> 0 < m -> ln x <= ln m + x / m - 1).
  { intros x m X M; pose proof (ln_tangent (Rdiv_lt_0_compat x m X M)) as E; rewrite ln_div in E; lra. }
  pose proof (T _ _ Sp Sm); pose proof (T _ _ Sq Sm); set (m := 1 + -1 * ((_ + _) * y)) in *.
  assert ((1 - s) * ((1 + -1 * (u * y)) / m) + s * ((1 + -1 * (v * y)) / m) = 1) by (unfold m in *; field; lra); nra.
Qed.
End Game.
