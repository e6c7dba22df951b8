#!/usr/bin/env bash
# Remakes a table of docs/results.md, in expr/results/TABLE: examples/results.sh TABLE [SWEEP FLAGS]
# DATA (default: data) is the folder of the files that the page lists. Repeating the command resumes it.
set -euo pipefail
table=${1:?Name a table of docs/results.md, such as bandit.}
sweep_flags=("${@:2}")
data=${DATA:-data} out=expr/results/$table seeds=0,1,2 part=0

sweep() {
  part=$((part + 1))
  python -m launch.sweep --run_dir="$out/$part" --seeds=$seeds "${sweep_flags[@]}" -- "$@" --threads=1
}
report() { [[ " ${sweep_flags[*]} " == *" --dry_run "* ]] || python -m launch.report "$out" --metric="$1"; }
imitate() { sweep mdirl --env_id="$1" --demos="$data/demos/$2" --eval_epsilons=0 "${@:3}"; }
with_cloning() {
  imitate "${@:2}" --num_steps="$1"
  imitate "${@:2}" --alg=bc
}
with_controls() {
  sweep seqgan "$@"
  seeds=0 sweep seqgan "$@" --constant_reward
}

case $table in
mujoco)
  with_cloning 100000 HalfCheetah-v5 halfcheetah_cs285.npz
  with_cloning 100000 Walker2d-v4 walker2d_cs285.npz
  report eval_return,bc_return ;;
hopper)
  for damage in --subsample=1 --subsample=20 --noise_lvl=0.5; do
    imitate Hopper-v5 hopper_cs285.hdf5 $damage --alg=mdirl,rairl,dac --num_steps=100000
    imitate Hopper-v5 hopper_cs285.hdf5 $damage --alg=bc
  done
  report eval_return,bc_return ;;
control)
  with_cloning 30000 CartPole-v1 cartpole_imitation.npz --num_demo=4
  with_cloning 30000 Acrobot-v1 acrobot.csv --num_demo=4
  with_cloning 30000 Pendulum-v1 pendulum_imitation.npz --num_demo=4
  imitate Pendulum-v1 pendulum_imitation.npz --num_demo=1 --num_steps=10000
  report eval_return,bc_return ;;
adversaries)
  imitate CartPole-v1 cartpole_imitation.npz --num_demo=4 --bc_steps=0 --alg=rairl,gail,dac
  imitate Pendulum-v1 pendulum_imitation.npz --num_demo=4 --bc_steps=0 --alg=airl,fairl
  report eval_return ;;
multigoal)
  sweep mdirl --env_id=tfadv/MultiGoal-v0
  report goal_share_0,goal_share_1,goal_share_2,goal_share_3 ;;
agents)
  sweep rl
  sweep rl --env_id=Acrobot-v1 --num_steps=100000
  sweep rl --alg=sac --env_id=Pendulum-v1
  report eval_return ;;
bandit)
  seeds=0,1,2,3,4 sweep mdirl --alg=mdirl,rairl --reg_type=shannon,tsallis,exp,cos,sin \
    --num_action=4,100,1000 --batch_size=16 --num_steps=100000
  report pi/div ;;
gradients)
  seeds=0,1,2,3
  small=(--batch_size=16 --num_steps=50000 --reg_type=shannon,tsallis --policy_gradient=sampled,exact)
  sweep mdirl "${small[@]}" --alg=mdirl,rairl
  sweep mdirl "${small[@]}" --alphaT=20
  report pi/div ;;
oracle)
  with_controls --oracle="$data/text/seqgan_oracle.npz"
  report "$(echo {,pretrained/,tempered/}nll_{oracle,test} distinct | tr ' ' ,)" ;;
captions)
  with_controls --train_file="$data/text/image_coco_train.txt" --test_file="$data/text/image_coco_test.txt"
  report "$(echo {,pretrained/,tempered/}{bleu_4,self_bleu_4,nll_test,copied} | tr ' ' ,)" ;;
keyphrases)
  inspec=$data/keyphrases/inspec
  sweep keyphrase --baseline=self_critical,running \
    --train_file="${inspec}_train.jsonl" --valid_file="${inspec}_valid.jsonl" --test_file="${inspec}_test.jsonl"
  report "$(echo {mle,rl}/valid/reward {tfidf,mle,rl}/{present_f1_at_{5,10,m},absent_recall} | tr ' ' ,)" ;;
simulator)
  seeds=0,1,2,3,4 sweep irecgan --alg=irecgan,pgu,pg,lstm
  report average_reward,markov/average_reward,random_reward,logged_reward,oracle_reward ;;
clicks)
  sweep irecgan --train_file="$data/sessions/yoochoose_train.tsv" --test_file="$data/sessions/yoochoose_test.tsv"
  report "$(echo {,markov/,popularity/}{precision_at_1,hit_at_10,mrr,coverage} | tr ' ' ,)" ;;
toys)
  sweep wgan --task=ring,grid
  report within_3_sigma,least_share,least_spread,most_spread ;;
*)
  echo "No table is named $table. See docs/results.md." >&2
  exit 2 ;;
esac
