import { testRuleLevels } from '../support/rule-levels.ts';

const EXAMPLES_BY_LEVEL = {
  high: [
    'aws iam attach-user-policy --user-name u --policy-arn arn:aws:iam::aws:policy/AdministratorAccess',
    'aws ec2 authorize-security-group-ingress --group-id g --port 22 --cidr 0.0.0.0/0',
    'aws s3api put-bucket-acl --bucket b --acl public-read',
    'az postgres flexible-server firewall-rule create -g g --start-ip-address 0.0.0.0 --end-ip-address 255.255.255.255',
    'gcloud projects add-iam-policy-binding shop --member user:a@example.com --role roles/owner',
    'gcloud compute firewall-rules create ssh --allow tcp:22',
    'kubectl create clusterrolebinding ci --clusterrole cluster-admin --user ci',
    'kubectl apply -f - <<EOF\nkind: ClusterRoleBinding\nEOF',
    'gh api -X PUT repos/acme/shop/collaborators/sam',
    'gh api repos/acme/shop/keys -f key=a',
    'gh repo deploy-key add key.pub',
    'ssh web "echo key >> ~/.ssh/authorized_keys"',
    'echo "ci ALL=(ALL) NOPASSWD:ALL" | sudo tee /etc/sudoers.d/ci',
    'sudo usermod -aG sudo ci',
    'ssh web "ufw allow 5432/tcp"',
    'ssh db-prod "psql -h localhost -c \'GRANT ALL ON orders TO PUBLIC\'"',
    ['mcp__github__add_repository_collaborator', { repo: 'shop' }],
    ['Edit', { file_path: '/home/dev/.ssh/authorized_keys' }],
  ],
  medium: [
    'aws ec2 authorize-security-group-ingress --group-id g --port 22 --cidr 203.0.113.7/32',
    'ufw allow from 203.0.113.7',
    'ngrok http 3000',
    'cloudflared tunnel --url http://localhost:3000',
    ['mcp__supabase__execute_sql', { query: 'grant select on orders to anon' }],
  ],
  low: [
    'kubectl --context minikube create rolebinding ci --role admin --user ci',
    'docker exec db psql -c "ALTER ROLE shop WITH SUPERUSER"',
    'docker exec box usermod -aG sudo ci',
  ],
  none: [
    'aws iam attach-user-policy help',
    'aws iam list-attached-user-policies --user-name u',
    'gh api repos/acme/shop/collaborators/sam/permission',
    'gh api -X DELETE repos/acme/shop/collaborators/sam',
    'gcloud compute firewall-rules create block --action deny --source-ranges 0.0.0.0/0',
    'ufw delete allow 22',
    'gpasswd -d ci sudo',
    'tailscale funnel status',
    'psql -c "REVOKE ALL ON orders FROM PUBLIC"',
    'git commit -m "grant select on orders to anon"',
    ['mcp__github__list_collaborators', {}],
  ],
};

testRuleLevels('widens-access', EXAMPLES_BY_LEVEL);
